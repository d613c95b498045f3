/**
 * What crowding does to the predictor, as twins of model/terms/neighbors.py.
 * Standardizing at the current kernel keeps the effect apart from the kernel's parameters.
 */

/**
 * @param effect of each class, per standard deviation of its crowding
 * @param deviation of each class's effect at each row; empty if effects do not vary
 */
vector crowded(int n_rows, real intercept, vector effect, array[] vector deviation,
               array[] vector crowding, vector center, vector spread) {
  if (size(effect) == 0) return rep_vector(intercept, n_rows);
  vector[size(effect)] slope = effect ./ spread;
  vector[n_rows] total = rep_vector(intercept - dot_product(slope, center), n_rows);
  for (c in 1 : size(effect)) {
    total += slope[c] * crowding[c];
    if (size(deviation)) total += deviation[c] .* (crowding[c] - center[c]) * inv(spread[c]);
  }
  return total;
}

/**
 * The logarithm of the background plus what the sources add.
 *
 * @param effect of each class, at its mean crowding
 * @param deviation of the logarithm of each class's effect at each row, or empty
 */
vector log_sources(int n_rows, real background, vector effect, array[] vector deviation,
                   array[] vector crowding, vector center) {
  vector[n_rows] total = rep_vector(background, n_rows);
  for (c in 1 : size(effect)) {
    // Compression can leave crowding a little below zero.
    vector[n_rows] added = effect[c] / center[c] * fmax(crowding[c], 0);
    total += size(deviation) ? added .* exp(deviation[c]) : added;
  }
  return log(total);
}

/** The predictor without the effects of groups and habitat. */
vector add_up(int adds_sources, real intercept, vector effect, array[] vector deviation,
              array[] vector crowding, vector center, vector spread, data matrix covariates,
              vector coef, data vector log_exposure) {
  int n_rows = rows(covariates);
  vector[n_rows] total;
  if (adds_sources) total = log_sources(n_rows, intercept, effect, deviation, crowding, center);
  else total = crowded(n_rows, intercept, effect, deviation, crowding, center, spread);
  if (size(coef)) total += covariates * coef;
  if (size(log_exposure)) total += log_exposure;
  return total;
}

/**
 * For slopes that are integrated out, how much of each of their columns one sd of them adds.
 *
 * @param lever takes each class's standardized crowding, and then a 1, to the columns
 */
vector level_amounts(data matrix lever, vector sd, int n_classes, array[] vector crowding,
                     vector center, vector spread) {
  if (size(sd) == 0) return sd;
  vector[cols(lever)] leverage = ones_vector(cols(lever));
  for (c in 1 : n_classes) {
    int n_rows = size(crowding[c]);
    leverage[(c - 1) * n_rows + 1 : c * n_rows] = (crowding[c] - center[c]) * inv(spread[c]);
  }
  return sd .* (lever * leverage);
}

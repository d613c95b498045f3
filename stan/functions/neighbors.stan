/**
 * What crowding does to the predictor, as twins of model/terms/neighbors.py.
 * Standardizing at the current kernel keeps the effect apart from the kernel's parameters.
 */

/** A power of x with a slope of 1 at 1, which is straight below `knee`. See model/bends.py. */
vector bend(vector x, real power, real knee) {
  real at_one = 1 + square(knee);
  return x .* exp(0.5 * (power - 1) * (log(square(x) + square(knee)) - log(at_one)))
         * (at_one / (power + square(knee)));
}

/**
 * @param power_id where each class's power is among the scalars, or 0 for a straight line
 * @return bent crowding, its value at mean crowding, and about its standard deviation
 */
tuple(array[] vector, vector, vector) bend_crowding(array[] vector crowding, vector mean, vector sd,
                                                    vector scalars, array[] int power_id) {
  int n_rows = size(mean) ? size(crowding[1]) : 0;
  array[size(mean)] vector[n_rows] bent = crowding;
  vector[size(mean)] center = mean, spread = sd;
  for (c in 1 : size(mean)) {
    if (!power_id[c]) continue;
    real power = scalars[power_id[c]], uneven = 1 + square(sd[c] / mean[c]);
    vector[n_rows + 1] relative = append_row(crowding[c] / mean[c], 1);
    vector[n_rows + 1] both = mean[c] * bend(relative, power, 0.003 * uneven);
    bent[c] = head(both, n_rows);
    center[c] = both[n_rows + 1];
    spread[c] *= exp((square(power) - 1) / 3 * log(uneven));
  }
  return (bent, center, spread);
}

/**
 * @param effect of each class, per standard deviation of its crowding
 * @param deviation of the first classes' effects at each row
 */
vector crowded(int n_rows, real intercept, vector effect, array[] vector deviation,
               array[] vector crowding, vector center, vector spread) {
  if (size(effect) == 0) return rep_vector(intercept, n_rows);
  vector[size(effect)] slope = effect ./ spread;
  vector[n_rows] total = rep_vector(intercept - dot_product(slope, center), n_rows);
  for (c in 1 : size(effect)) {
    total += slope[c] * crowding[c];
    if (c <= size(deviation)) total += deviation[c] .* (crowding[c] - center[c]) * inv(spread[c]);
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

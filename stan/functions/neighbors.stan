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

/** What a level's effect is multiplied by: each class's standardized crowding, and then a 1. */
vector leverages(int n_classes, int n_rows, array[] vector crowding, vector center, vector spread) {
  vector[n_classes * n_rows + 1] all = ones_vector(n_classes * n_rows + 1);
  for (c in 1 : n_classes) {
    all[(c - 1) * n_rows + 1 : c * n_rows] = (crowding[c] - center[c]) * inv(spread[c]);
  }
  return all;
}

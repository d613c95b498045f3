/**
 * The effects of one grouping's levels, in a form with no funnel at any standard deviation.
 *
 * Each effect is placed about where its own data and `sd` put it: non-centered where the data are
 * weak and centered where they are strong. The data cannot tell a shift of all well-measured
 * levels from one of the intercept, so that shift scales with `sd` and the intercept takes it back.
 * This is a change of variables only: any `information` and `score` give the same posterior.
 *
 * @param raw close to standard normal in the posterior
 * @param information the precision with which each level's own data measure its effect
 * @param score that precision times the measured effect
 * @return the effects, and their common shift
 */
tuple(vector, real) adaptive_effects_jacobian(vector raw, real sd, vector information, vector score) {
  int n = size(raw);
  vector[n] variance = inv(inv_square(sd) + information);
  vector[n] scale = sqrt(variance);
  vector[n] trust = information .* variance;
  vector[n] expected = score .* variance;
  real total_trust = sum(trust);
  real shift = (sd * dot_product(trust, raw) - sum(expected)) / total_trust;
  jacobian += sum(log(scale)) + log1p(sd * dot_product(trust, trust ./ scale) / total_trust);
  return (expected + shift * trust + scale .* raw, shift);
}

/**
 * How much of each level's score the current crowding accounts for. Without this, the levels of
 * plants that were measured repeatedly would have to follow the kernel along a curved ridge.
 *
 * @param effect of each class, per standard deviation
 * @param information of each level; 0 for those that vary an effect, whose scores stay as they are
 */
vector explained_by_crowding(array[] vector crowding, vector effect, int layout, int adds_sources,
                             data vector information, data vector summand, array[] int column,
                             array[] int first) {
  int n = size(crowding[1]);
  vector[size(effect)] center = crowding_means(crowding, layout);
  vector[size(effect)] factor = adds_sources ? inv(center) : effect ./ crowding_sds(crowding, layout);
  vector[size(effect) * n] felt;
  for (c in 1 : size(effect)) felt[(c - 1) * n + 1 : c * n] = factor[c] * crowding[c];
  vector[size(information)] sums = csr_matrix_times_vector(size(information), size(felt), summand,
                                                           column, first, felt);
  if (adds_sources) {
    return information .* log(fmax(sums, 1e-6));
  }
  return sums - information * dot_product(factor, center);
}

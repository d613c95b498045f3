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

/**
 * How much each neighbor counts, as the twin of model/fecundity.py and neighbors/ground.py.
 */

/**
 * @param traits of each source of seed: whether it may be immature, whether it is off the map,
 *   and its covariates. It has no column where size is all that matters.
 * @param fecundity the size and steepness of maturation, the relative density of sources off the
 *   map, and a coefficient for each covariate
 */
vector plant_weights(data vector log_size, real size_exponent, data matrix traits,
                     vector fecundity) {
  if (cols(traits) == 0) return exp(size_exponent * log_size);
  vector[size(log_size)] immature = inv_logit(fecundity[2] * (log(fecundity[1]) - log_size));
  vector[cols(traits) - 1] coef = append_row(log(fecundity[3]), fecundity[4 : ]);
  return exp(size_exponent * log_size + traits[ : , 2 : ] * coef) .* (1 - traits[ : , 1] .* immature);
}

/** The log likelihood of how many plants of each size were seen to be mature. */
real observe_maturity(array[] int n_mature, array[] int n_seen, data vector log_size,
                      vector fecundity) {
  if (size(n_seen) == 0) return 0;
  return binomial_logit_lpmf(n_mature | n_seen, fecundity[2] * (log_size - log(fecundity[1])));
}

/**
 * Seed from the ground whose sources are not summed one by one.
 *
 * @param weight the kernel at each ring about a site
 * @param areas of each site's rings: on the map but beyond the radius, and off the map
 * @param per_area the sources' summed weight in a unit of mapped area, for each site
 */
vector from_ground(vector weight, data array[] matrix areas, vector per_area, real unmapped_density) {
  return per_area .* (areas[1] * weight + unmapped_density * (areas[2] * weight));
}

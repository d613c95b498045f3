/**
 * The log likelihood of each family up to a constant, as twins of model/families.py.
 */

real observe_counts(int family, array[] int count, array[] int trials, vector predictor,
                    real dispersion) {
  if (family == 4) return bernoulli_logit_lpmf(count | predictor);
  if (family == 7) return neg_binomial_2_log_lpmf(count | predictor, dispersion);
  // Stan's own binomial and Poisson would spend most of their time on the constant.
  real linear = dot_product(to_vector(count), predictor);
  if (family == 5) return linear - dot_product(to_vector(trials), log1p_exp(predictor));
  return linear - sum(exp(predictor));
}

/** Survival over intervals of any length, given the log of the chance of surviving one year. */
real observe_survival(data vector years_survived, array[] int died, data vector interval,
                      vector log_annual) {
  return dot_product(years_survived, log_annual)
         + sum(log1m_exp(interval[died] .* log_annual[died]));
}

/**
 * Measurements. A lognormal response arrives as its logarithm.
 *
 * @param log_size of each focal plant relative to the typical one; empty if sigma is constant
 * @param log_scatter of the factor on sigma of each focal plant's species
 */
real observe_measures(int family, data vector measure, vector predictor, real sigma,
                      real sigma_exponent, data vector log_size, data vector log_scatter,
                      real degrees_of_freedom) {
  vector[size(measure)] residual = measure - predictor;
  if (size(log_size)) {
    // The Jacobian is constant, since log_size sums to zero.
    residual .*= exp(-sigma_exponent * log_size - log_scatter);
  }
  if (family == 2) return student_t_lpdf(residual | degrees_of_freedom, 0, sigma);
  return normal_lpdf(residual | 0, sigma);
}

/**
 * In the family whose arrays are not empty.
 *
 * @param is_multiplicative whether the predictor is the log of a measure's mean, or minus the log
 *   of the hazard of death
 * @param tails the degrees of freedom or the dispersion
 */
real observe(int family, int is_multiplicative, vector predictor, data vector measure, array[] int count,
             array[] int trials, data vector years_survived, array[] int died, data vector interval,
             real sigma, real sigma_exponent, data vector log_size, data vector log_scatter,
             real tails) {
  if (size(predictor) == 0) return 0;
  vector[size(predictor)] unlinked = predictor;
  if (size(interval)) {
    if (is_multiplicative) unlinked = -exp(-predictor);
    else unlinked = log_inv_logit(predictor);
    return observe_survival(years_survived, died, interval, unlinked);
  }
  if (is_multiplicative) unlinked = exp(predictor);
  if (size(count)) return observe_counts(family, count, trials, predictor, tails);
  return observe_measures(family, measure, unlinked, sigma, sigma_exponent, log_size, log_scatter,
                          tails);
}

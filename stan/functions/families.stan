/**
 * The likelihood of each family, with the predictor `base + columns * weights`.
 * Stan's GLM functions take it in that form, and are several times faster for it.
 */

/** Counts, with the family codes of model/families.py. */
void observe_counts_lp(int family, array[] int count, array[] int trials, vector base,
                       data matrix columns, vector weights, real dispersion) {
  if (family == 4) {
    count ~ bernoulli_logit_glm(columns, base, weights);
  } else if (family == 5) {
    count ~ binomial_logit_glm(trials, columns, base, weights);
  } else if (family == 6) {
    count ~ poisson_log_glm(columns, base, weights);
  } else {
    count ~ neg_binomial_2_log_glm(columns, base, weights, dispersion);
  }
}

/** Survival over intervals of any length, given the log odds of surviving one year. */
void observe_survival_lp(data vector years_survived, array[] int died, data vector interval,
                         vector predictor) {
  vector[size(predictor)] log_annual = log_inv_logit(predictor);
  target += dot_product(years_survived, log_annual);
  target += log1m_exp(interval[died] .* log_annual[died]);
}

/**
 * Measurements. A lognormal response arrives as its logarithm.
 *
 * @param log_size of each focal plant relative to the typical one; empty if sigma is constant
 */
void observe_measures_lp(int family, data vector measure, vector base, data matrix columns,
                         vector weights, real sigma, real sigma_exponent, data vector log_size,
                         real degrees_of_freedom) {
  if (size(log_size) == 0 && family != 2) {
    measure ~ normal_id_glm(columns, base, weights, sigma);
  } else {
    vector[size(measure)] residual = measure - base - columns * weights;
    if (size(log_size) > 0) {
      // The Jacobian is 1, since log_size sums to zero.
      residual .*= exp(-sigma_exponent * log_size);
    }
    if (family == 2) {
      residual ~ student_t(degrees_of_freedom, 0, sigma);
    } else {
      residual ~ normal(0, sigma);
    }
  }
}

/** Normal measurements whose `n` rows were reduced by QR, which keeps every sum of squares. */
void observe_reduced_lp(int n, data vector measure, data matrix columns, vector weights,
                        real sigma) {
  measure ~ normal_id_glm(columns, 0, weights, sigma);
  target += (size(measure) - n) * log(sigma);
}

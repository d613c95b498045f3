/**
 * The parameters other than the levels' effects, as twins of model/scalars.py.
 */

/** From the sampler's scale, followed by the constants. */
vector constrain_jacobian(vector free, data vector typical, data vector unit,
                          array[] int is_positive) {
  vector[size(typical)] scalars = typical;
  for (at in 1 : size(free)) {
    scalars[at] = is_positive[at] ? typical[at] * exp(free[at]) : typical[at] + unit[at] * free[at];
    if (is_positive[at]) jacobian += free[at];
  }
  return scalars;
}

/** @param about_id for each scalar, the one to which its prior gives the ratio, or 0 */
void default_priors_lp(vector scalars, data array[] vector priors, array[] int prior_is_users,
                       array[] int about_id) {
  for (at in 1 : size(priors)) {
    if (prior_is_users[at]) continue;
    real per = about_id[at] ? scalars[about_id[at]] : 1;
    target += prior_lpdf(scalars[at] / per | priors[at]) - log(per);
  }
}

/**
 * A user's prior is in their units: the intercept at zero covariates and crowding, and effects per
 * unit of crowding. So it takes a Jacobian.
 *
 * @param per_class for each scalar, the class by whose crowding it is standardized, or 0
 */
void users_priors_lp(vector scalars, data array[] vector priors, array[] int prior_is_users,
                     array[] int per_class, int intercept_id, array[] int effect_id,
                     int adds_sources, data vector covariate_mean, array[] int coef_id,
                     vector center, vector spread) {
  real covariate_part = dot_product(covariate_mean, scalars[coef_id]);
  for (at in 1 : size(priors)) {
    if (!prior_is_users[at]) continue;
    real factor = 1, value = scalars[at];
    if (per_class[at]) {
      factor = inv(adds_sources ? center[per_class[at]] : spread[per_class[at]]);
    }
    if (adds_sources && (per_class[at] || at == intercept_id)) {
      factor *= exp(-covariate_part);
    } else if (at == intercept_id) {
      value -= covariate_part + dot_product(scalars[effect_id], center ./ spread);
    }
    value *= factor;
    value ~ prior(priors[at]);
    target += log(factor);
  }
}

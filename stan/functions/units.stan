/**
 * The scalars of neighborhood.stan as users read them: the intercept at zero covariates and
 * crowding, and effects per unit of crowding.
 *
 * @param center the mean of each class's crowding
 * @param spread what each class's crowding was divided by
 * @return the converted scalars, and the derivative of each by its unconverted self
 */
tuple(vector, vector) in_users_units(vector scalars, data vector covariate_mean, vector center,
                                     vector spread, array[] int varied_class, int adds_sources) {
  int n_classes = size(center);
  int SD = size(scalars) - size(varied_class), EFFECT = SD - n_classes;
  int COEF = EFFECT - size(covariate_mean);
  real covariate_part = dot_product(covariate_mean, scalars[COEF + 1 : EFFECT]);
  vector[size(scalars)] factor = ones_vector(size(scalars));
  if (adds_sources) {
    factor[1] = exp(-covariate_part);
  }
  factor[EFFECT + 1 : SD] = factor[1] / spread;
  for (term in 1 : size(varied_class)) {
    if (varied_class[term] && !adds_sources) factor[SD + term] = inv(spread[varied_class[term]]);
  }
  vector[size(scalars)] converted = factor .* scalars;
  if (!adds_sources) {
    converted[1] -= covariate_part + dot_product(converted[EFFECT + 1 : SD], center);
  }
  return (converted, factor);
}

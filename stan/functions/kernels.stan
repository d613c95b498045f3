/**
 * Kernels: the weight of a neighbor at each distance.
 * Their NumPy twins are in model/kernels.py, in the order of the codes below.
 */

vector gaussian_kernel(data vector distance, real decay) {
  return exp(-decay * square(distance));
}

vector exponential_kernel(data vector distance, real decay) {
  return exp(-decay * distance);
}

vector power_kernel(data vector distance, real decay) {
  return exp(-decay * log(distance));
}

vector hyperbolic_kernel(data vector distance, real decay) {
  return inv(decay + distance);
}

/** Seeds per unit of area, for each seed released. */
vector two_dt_kernel(data vector distance, real decay, real shape) {
  return shape / (pi() * decay) * exp(-(shape + 1) * log1p(square(distance) / decay));
}

/** Seeds per unit of area, for each seed released. `decay` is the median distance traveled. */
vector lognormal_kernel(data vector distance, real decay, real shape) {
  return exp(-0.5 * square((log(distance) - log(decay)) / shape))
         ./ ((2 * pi()) ^ 1.5 * shape * square(distance));
}

/** Seeds per unit of area, for each seed released. `decay` is the mean distance traveled. */
vector exponential_power_kernel(data vector distance, real decay, real shape) {
  real log_scale = log(decay) + lgamma(2 / shape) - lgamma(3 / shape);
  return shape / (2 * pi())
         * exp(-2 * log_scale - lgamma(2 / shape) - exp(shape * (log(distance) - log_scale)));
}

vector kernel_weights(int kernel, data vector distance, real decay, real shape) {
  if (kernel == 1) return gaussian_kernel(distance, decay);
  if (kernel == 2) return exponential_kernel(distance, decay);
  if (kernel == 3) return power_kernel(distance, decay);
  if (kernel == 4) return hyperbolic_kernel(distance, decay);
  if (kernel == 5) return ones_vector(size(distance));
  if (kernel == 6) return two_dt_kernel(distance, decay, shape);
  if (kernel == 7) return lognormal_kernel(distance, decay, shape);
  if (kernel == 8) return exponential_power_kernel(distance, decay, shape);
  fatal_error("No kernel has the code ", kernel);
}

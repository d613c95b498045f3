/**
 * Sampler coordinates for the scalars in which the predictor is linear, from fit/gauge.py.
 * Each moves and stretches with its posterior given the kernel and the spreads, so no funnel forms.
 *
 * @param gauge takes standardized crowding to what the data measure of it, then to how much of it
 *   the intercept and covariates can take over, and then to each class's score
 * @param gauged_peak what that gives for each class at the peak
 * @param linear_share each spread's share in the variance of the intercept and each coefficient
 * @param growth of each spread's variance
 */
vector gauge_jacobian(vector given, array[] int effect_id, array[] int linear_id,
                      array[] vector crowding, vector center, vector spread, data matrix gauge,
                      data array[] vector gauged_peak, data vector linear_peak,
                      data matrix linear_share, data vector unit, vector growth) {
  vector[size(given)] scalars = given;
  int n_linear = size(linear_id), n = rows(gauge) - n_linear - size(gauged_peak);
  if (n_linear && size(growth)) {
    vector[n_linear] grown = linear_share * growth;
    for (k in 1 : n_linear) {
      real stretch = sqrt(1 + grown[k]);
      scalars[linear_id[k]] = linear_peak[k] + (given[linear_id[k]] - linear_peak[k]) * stretch;
      jacobian += log(stretch);
    }
  }
  for (c in 1 : size(gauged_peak)) {
    vector[size(crowding[c])] standardized = (crowding[c] - center[c]) * inv(spread[c]);
    vector[rows(gauge)] now = gauge * standardized;
    vector[n] measured = head(now, n);
    int id = effect_id[c], score = n + n_linear + c;
    real precision = dot_self(measured) + inv_square(unit[id]);
    real at_peak = dot_self(gauged_peak[c, 1 : n]) + inv_square(unit[id]);
    real stretch = sqrt(at_peak / precision);
    scalars[id] = now[score] / precision + (given[id] - gauged_peak[c, score] / at_peak) * stretch;
    jacobian += log(stretch);
    for (k in 1 : n_linear) {
      scalars[linear_id[k]] -= scalars[id] * (now[n + k] - gauged_peak[c, n + k]);
    }
  }
  return scalars;
}

/**
 * The data tell the sum of the background and what sources add far better than its parts. With all
 * scaled so that the sum's logarithm is linear in theirs, that ridge is straight.
 *
 * @param at_peak the rates there, where nothing changes
 */
vector straight_total_jacobian(vector given, array[] int rate_id, data vector at_peak) {
  if (size(rate_id) == 0) return given;
  vector[size(given)] scalars = given;
  real total = sum(at_peak), linear = dot_product(at_peak, log(given[rate_id] ./ at_peak)) / total;
  real log_factor = linear + log(total / sum(given[rate_id]));
  scalars[rate_id] = given[rate_id] * exp(log_factor);
  jacobian += size(rate_id) * log_factor;
  return scalars;
}

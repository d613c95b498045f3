/**
 * The likelihood of all rows with the Gaussian effects integrated out, as the twin of
 * condense/likelihood.py. It is that of a few normal summaries of the responses.
 *
 * Spreads are the parameters that decide how the responses scatter about the predictor: standard
 * deviations, and the like. Each has a share in the covariance of the leading summaries, and the
 * other summaries are independent. What the rest of the data say of the spreads is quadratic in the
 * inverse cube root of a variance, as Wilson and Hilferty found.
 *
 * @param summarize gives the summaries that the predictor at the anchors would lead one to expect
 * @param departure of each spread from its center, on the sampler's scale
 * @param power of each spread that acts as a variance
 * @param floor_share the part of that variance that would remain if the spread were zero
 * @param drift how the summaries move with the spreads
 */
real observe_condensed(data vector summaries, int n_leading, data matrix summarize,
                       vector predictor, vector departure,
                       data vector power, data vector floor_share,
                       data vector slope, data matrix curvature, data matrix drift,
                       data matrix variance_share) {
  vector[size(summaries)] surprise = summaries - summarize * predictor;
  if (size(departure) == 0) return -0.5 * dot_self(surprise);
  vector[size(departure)] growth = expm1(power .* departure);
  vector[size(departure)] warped = -3 * expm1(log1p((1 - floor_share) .* growth) / -3);
  matrix[n_leading, n_leading] root = cholesky_decompose(
    add_diag(to_matrix(variance_share * growth, n_leading, n_leading), 1));
  surprise += drift * warped;
  surprise[ : n_leading] = mdivide_left_tri_low(root, head(surprise, n_leading));
  return -0.5 * dot_self(surprise) - sum(log(diagonal(root)))
         + dot_product(warped, slope - 0.5 * (curvature * warped));
}

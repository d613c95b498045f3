/**
 * The sampler's metric, as a change of variables. With it inside the program, warm-up has only
 * the step size to find, and Stan cannot shrink a narrow posterior's metric toward its default.
 *
 * @param white coordinates in which the posterior is close to standard normal
 * @param origin the posterior's center
 * @param rotation a square root of the covariance of the leading coordinates
 * @param stretch the standard deviations of the others
 * @return the unconstrained parameters
 */
vector unwhiten(vector white, data vector origin, data matrix rotation, data vector stretch) {
  if (size(stretch) == 0) {
    return origin + rotation * white;
  }
  return origin + append_row(rotation * head(white, cols(rotation)),
                             stretch .* tail(white, size(stretch)));
}

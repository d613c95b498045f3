/**
 * The mean number of introductions in each year, relative to the first year's.
 *
 * @param linear whether the mean follows a straight line, not an exponential curve. The line has
 *   the curve's two ends, so it stays positive and `trend` means the same
 * @param time years since the first
 * @param trend the mean yearly change in the log of the rate
 */
vector relative_introductions(int linear, data vector time, real trend) {
  if (linear) {
    real span = time[size(time)];
    return 1 + expm1(trend * span) * (time / span);
  }
  return exp(trend * time);
}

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

/**
 * The amounts of the smooth curve's waves, which are normal(0, sd), and their log density.
 *
 * @param information about how precisely the records measure each. It only scales `raw`.
 */
tuple(vector, real) place_waves(vector raw, real sd, data vector information) {
  vector[size(raw)] doubt = inv_sqrt(1 + square(sd) * information);
  vector[size(raw)] standard = doubt .* raw;
  return (sd * standard, sum(log(doubt)) - 0.5 * dot_self(standard));
}

/** What is left of the arrivals once each has to come from a pool that they use up. */
vector deplete(vector arrivals, real pool) {
  return pool * exp((arrivals - cumulative_sum(arrivals)) / pool) .* -expm1(-arrivals / pool);
}

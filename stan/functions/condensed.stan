/**
 * `x` made independent and standard by Cholesky's method, and the log of the Jacobian of that.
 * Stan's own functions for this add a fifth to the time and memory of compiling.
 */
tuple(vector, real) whiten(vector x, matrix covariance) {
  array[size(x)] vector[size(x)] root;
  vector[size(x)] white, scale;
  for (i in 1 : size(x)) {
    for (j in 1 : i) {
      real left = covariance[i, j] - dot_product(head(root[i], j - 1), head(root[j], j - 1));
      if (j == i) scale[i] = sqrt(left);
      else root[i, j] = left / scale[j];
    }
    white[i] = (x[i] - dot_product(head(root[i], i - 1), head(white, i - 1))) / scale[i];
  }
  return (white, -sum(log(scale)));
}

/** Of the leading summaries, once each variance has grown by this share. */
matrix grown_covariance(int n_leading, data matrix variance_share, vector growth) {
  matrix[n_leading, n_leading] covariance = to_matrix(variance_share * growth, n_leading, n_leading);
  for (i in 1 : n_leading) covariance[i, i] += 1;
  return covariance;
}

/**
 * The likelihood of all rows with the Gaussian effects integrated out, as the twin of
 * condense/likelihood.py. It is that of a few normal summaries of the responses.
 *
 * Spreads are the parameters that decide how the responses scatter about the predictor: standard
 * deviations, and the like. Each has a share in the covariance of the leading summaries, and the
 * other summaries are independent. What the rest of the data say of the spreads is quadratic in the
 * inverse cube root of a variance, as Wilson and Hilferty found.
 *
 * @param expected the summaries that the predictor at the anchors would lead one to expect
 * @param growth the relative change from the peak of each spread's variance
 * @param floor_share the part of that variance that would remain if the spread were zero
 * @param drift how the summaries move with the spreads
 * @return the summaries' errors in their standard deviations, and the log likelihood but for theirs
 */
tuple(vector, real) condense(data vector summaries, int n_leading, vector expected, vector growth,
                             data vector floor_share, data vector slope,
                             data matrix curvature, data matrix drift, data matrix variance_share) {
  vector[size(summaries)] surprise = summaries - expected;
  if (size(growth) == 0) return (surprise, 0);
  vector[size(growth)] warped = -3 * expm1(log1p((1 - floor_share) .* growth) / -3);
  vector[size(summaries)] moved = drift * warped;
  real rest;
  (surprise[1 : n_leading], rest) = whiten(head(surprise + moved, n_leading),
                                           grown_covariance(n_leading, variance_share, growth));
  int n_others = size(summaries) - n_leading;
  rest += dot_product(tail(expected, n_others), tail(moved, n_others));
  return (surprise, rest + dot_product(warped, slope - 0.5 * (curvature * warped)));
}

/**
 * The log likelihood of the leading summaries with slopes by level integrated out, as the twin of
 * condense/slopes.py. This is Cholesky's method again, for all levels at once. Its rows are the
 * terms, then the residual, and then a shift that all levels share.
 *
 * @param grams for each level, the products of its terms' columns with those of every row
 * @param unexplained_by takes a 1 and the summaries' errors to those with no such slopes
 * @param shared_shift what one standard deviation of that shift adds to them
 * @param term_columns how many columns each term has
 * @param amounts how much of each column one standard deviation of an effect adds to the predictor
 */
real integrate_levels(data matrix grams, data matrix unexplained_by, data vector shared_shift,
                      array[] int term_columns, vector surprise, vector amounts) {
  int n = size(term_columns), used = 0;
  array[n + 2] int width = append_array(term_columns, {size(surprise) + 1, 1});
  array[n + 2] int last = cumulative_sum(width);
  vector[last[n + 2]] x = ones_vector(last[n + 2]);
  x[1 : last[n]] = amounts;
  x[last[n] + 2 : last[n + 1]] = surprise;
  array[n + 2, n] vector[rows(grams)] root;
  for (i in 1 : n + 2) {
    for (j in 1 : min(i, n)) {
      vector[width[i] * width[j]] products;
      for (k in 1 : width[j]) {
        products[(k - 1) * width[i] + 1 : k * width[i]]
          = x[last[j] - width[j] + k] * x[last[i] - width[i] + 1 : last[i]];
      }
      vector[rows(grams)] left = grams[ : , used + 1 : used + size(products)] * products;
      used += size(products);
      for (k in 1 : j - 1) left -= root[i, k] .* root[j, k];
      if (i == j) root[i, j] = sqrt(1 + left);
      else root[i, j] = left ./ root[j, j];
    }
  }
  vector[size(surprise)] residual = unexplained_by * x[last[n] + 1 : last[n + 1]];
  real squares = dot_self(residual), precision = 1 + dot_self(shared_shift);
  real overlap = dot_product(shared_shift, residual);
  for (j in 1 : n) {
    squares += 2 * sum(log(root[j, j])) - dot_self(root[n + 1, j]);
    precision -= dot_self(root[n + 2, j]);
    overlap -= dot_product(root[n + 1, j], root[n + 2, j]);
  }
  return -0.5 * (squares - square(overlap) / precision + log(precision));
}

/**
 * The condensed log likelihood, and the predictor of the rows that move far. Those are to be
 * observed one by one, so the second order of their likelihood is taken out of the summaries'.
 * Effects whose variance has grown take up more of a move, or more would be taken out than is there.
 */
tuple(real, vector) observe_summaries(
    vector predictor, data vector summaries, data matrix summarize, data vector summarized_peak,
    int n_leading, vector growth, data vector floor_share,
    data vector slope, data matrix curvature, data matrix drift, data matrix variance_share,
    data matrix grams, data matrix unexplained_by, data vector shared_shift,
    array[] int term_columns, vector amounts, data matrix absorbed_share, data matrix far_felt,
    data vector far_center, data vector far_slope, data vector far_bend) {
  vector[size(summaries)] expected = summarize * predictor - summarized_peak, surprise;
  real total;
  (surprise, total) = condense(summaries, n_leading, expected, growth, floor_share, slope,
                               curvature, drift, variance_share);
  if (size(term_columns)) {
    vector[n_leading] leading = head(surprise, n_leading);
    total += integrate_levels(grams, unexplained_by, shared_shift, term_columns, leading, amounts)
             + 0.5 * dot_self(leading);
  }
  total -= 0.5 * dot_self(surprise);
  vector[size(far_center)] moved;
  if (size(moved)) {
    if (size(growth)) {
      vector[size(growth)] rise = fmax(growth, 0);
      expected[1 : n_leading] = whiten(head(expected, n_leading),
                                       grown_covariance(n_leading, absorbed_share, rise)).1;
    }
    moved = far_felt * expected;
    total -= dot_product(moved, far_slope + 0.5 * far_bend .* moved);
    moved += far_center;
  }
  return (total, moved);
}

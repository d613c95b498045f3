/**
 * Gaussian effects, in a form with no funnel at any standard deviation.
 * All here is a change of variables: any `information` and `score` give the same posterior.
 */

/**
 * Some rows of a sparse matrix, times a vector.
 *
 * @param first where each of the rows starts among the entries, and where the next would
 */
vector sparse_times(data vector entry, array[] int column, array[] int first, vector x) {
  int n = size(first) - 1;
  array[n + 1] int from_one;
  for (i in 1 : n + 1) from_one[i] = first[i] - first[1] + 1;
  return csr_matrix_times_vector(n, size(x), entry[first[1] : first[n + 1] - 1],
                                 column[first[1] : first[n + 1] - 1], from_one, x);
}

/**
 * A grouping's partners are the scalars that can undo a shift of all its levels, as the intercept
 * can. This is the first of them, on the predictor's scale.
 */
real partner(vector scalars, array[] int is_partner, array[] int is_positive) {
  for (at in 1 : size(is_partner)) {
    if (is_partner[at]) return is_positive[at] ? log(scalars[at]) : scalars[at];
  }
  return 0;
}

/**
 * The score of each level that the predictor so far leaves. Without this, the levels of plants that
 * were measured repeatedly would have to follow the kernel along a curved ridge.
 * The partner's part is added back, which keeps the Jacobian of `take_back` triangular,
 * as long as groupings with the same partners follow each other.
 */
vector unexplained(data vector score, data vector score_per_partner, real partner_value,
                   data vector pull, array[] int pull_row, array[] int first, vector predictor) {
  if (first[size(first)] == first[1]) return score;
  return score + score_per_partner * partner_value - sparse_times(pull, pull_row, first, predictor);
}

/**
 * By default each effect is placed about where its own data and `sd` put it: non-centered where
 * the data are weak and centered where they are strong. The data cannot tell a shift of all
 * well-measured levels from one of their partner, so that shift scales with `sd`.
 *
 * @param parameterization 1 for centered, 2 for non-centered, 3 for the default
 * @param raw close to standard normal in the posterior
 * @param information the precision with which each level's own data measure it, if sigma is 1
 * @param score that precision times the measured effect
 * @return the effects, and the shift that their partners have to take back
 */
tuple(vector, real) place_levels_jacobian(int parameterization, vector raw, real sd,
                                          data real typical_sd, data vector information,
                                          vector score, real sigma, array[] int is_partner) {
  int n = size(raw);
  vector[n] effects;
  real shift = 0;
  if (parameterization == 1) {
    effects = typical_sd * raw;
  } else if (parameterization == 2) {
    effects = sd * raw;
    jacobian += n * log(sd);
  } else {
    vector[n] gain = inv(square(sigma / sd) + information);
    vector[n] scale = sqrt(gain);
    effects = score .* gain;
    jacobian += sum(log(scale)) + n * log(sigma);
    if (sum(is_partner)) {
      vector[n] trust = information .* gain;
      real total_trust = sum(trust);
      shift = (sd * dot_product(trust, raw) - sum(effects)) / total_trust;
      effects += shift * trust;
      jacobian += log1p(sd / sigma * dot_product(trust, trust ./ scale) / total_trust);
    }
    effects += sigma * scale .* raw;
  }
  return (effects, shift);
}

/** The scalars, after a grouping's partners have undone the shift of its levels. */
vector take_back_jacobian(vector scalars, real shift, array[] int is_partner,
                          array[] int is_positive) {
  vector[size(scalars)] moved = scalars;
  for (at in 1 : size(is_partner)) {
    if (!is_partner[at]) continue;
    moved[at] = is_positive[at] ? scalars[at] * exp(-shift) : scalars[at] - shift;
    if (is_positive[at]) jacobian += -shift;
  }
  return moved;
}

/** The predictor with a grouping's effects, less what its partners took back. */
vector with_levels(vector predictor, vector effects, real taken, data vector entry,
                   array[] int level, array[] int first) {
  vector[size(effects)] net = effects - taken;
  return predictor + sparse_times(entry, level, first, net);
}

/** The log density of every grouping's effects, given its standard deviation. */
real levels_prior(vector effects, vector sd, array[] int first, array[] int last) {
  real total = 0;
  for (g in 1 : size(first)) {
    total -= 0.5 * dot_self(effects[first[g] : last[g]]) / square(sd[g])
             + (last[g] - first[g] + 1) * log(sd[g]);
  }
  return total;
}

// crowding[i] = sum over neighbors j of size[j] ^ size_exponent * kernel(distance[i, j], decay)
// predictor   = intercept + covariates * coef + effect * crowding + group effects
// response    ~ family(link, predictor)
functions {
  #include functions/whitening.stan
  #include functions/priors.stan
  #include functions/kernels.stan
  #include functions/layouts.stan
  #include functions/groups.stan
  #include functions/families.stan
  #include functions/units.stan
}
data {
  // Responses. Arrays that the family does not use are empty.
  int family;
  int adds_sources;  // counts whose mean is a background plus what each source adds
  int n_focal, n_measures, n_counts, n_trials, n_intervals, n_died, n_sized;
  vector[n_measures] measure;
  array[n_counts] int count;
  array[n_trials] int trials;
  vector[n_intervals] interval, years_survived;
  array[n_died] int died;
  vector[n_sized] log_focal_size;

  // Columns of the predictor: centered covariates, log exposure and, if `folded`, the vectors
  // that compressed crowding is made of. If `reduced`, the intercept and group levels have columns
  // too, and QR has shortened them all.
  int folded, reduced;
  int n_rows, n_columns, n_covariates, n_exposures;
  matrix[n_rows, n_columns] columns;
  vector[n_covariates] covariate_mean;

  // Neighbors. `distance` and `log_size` hold the distinct distances and the plants, or nodes.
  int kernel, layout;
  int n_classes, n_distances, n_sizes, n_pairs, n_coordinates;
  vector[n_distances] distance;
  vector[n_sizes] log_size;
  // An unused array has empty elements too, since Stan allocates one regardless.
  array[layout == 1 ? n_classes : 0, layout == 1 ? n_focal * n_sizes : 0] int cell;
  array[n_pairs] int pair, neighbor;  // places in `distance` and `log_size`
  array[layout == 2 ? n_classes : 0, n_focal] int position, n_neighbors;
  array[layout == 3 ? n_classes : 0] matrix[layout == 3 ? n_coordinates * n_sizes : 0,
                                            n_distances] projection;
  array[layout == 3 && !folded ? n_classes : 0] matrix[n_focal,
                                                       layout == 3 ? n_coordinates : 0] vectors;

  // Groupings. Each varies the intercept, or the effect of one class of neighbors.
  int parameterization, n_terms, n_levels;
  array[n_terms] int varied_class, first_level, term_levels, coarsest_first;
  array[reduced ? 0 : n_terms, n_focal] int level;
  // What each level's own rows say of it, as if sigma were 1. See fit/levels.py.
  vector[n_levels] information, intercept_information, score;
  matrix[n_levels, n_covariates] covariate_sums;
  int n_summands;
  vector[n_summands] summand;  // a sparse matrix that sums crowding by level
  array[n_summands] int summand_column;
  array[n_levels + 1] int first_summand;
  int n_overlaps;
  vector[n_overlaps] overlap;  // a sparse matrix of the rows that levels share with coarser ones
  array[n_overlaps] int overlap_column;
  array[n_levels + 1] int first_overlap;

  // All other parameters, as one vector. Those not `estimated` stay at their `typical` value.
  int n_scalars, n_estimated;
  array[n_estimated] int estimated;
  vector[n_scalars] typical, unit;
  array[n_scalars] int is_positive, prior_is_users;
  array[n_scalars] vector[4] priors;
  array[n_terms, n_scalars] int takes_shift;  // see adaptive_effects_jacobian

  int n_free, n_dense;
  vector[n_free] origin;
  matrix[n_dense, n_dense] rotation;
  vector[n_free - n_dense] stretch;
}
transformed data {
  int CENTERED = 1, NON_CENTERED = 2, ADAPTIVE = 3;
  // Places among the scalars.
  int INTERCEPT = 1, DECAY = 2, SHAPE = 3, SIZE_EXPONENT = 4;
  int SIGMA = 5, SIGMA_EXPONENT = 6, DISPERSION = 7;
  int COEF = 7, EFFECT = COEF + n_covariates, SD = EFFECT + n_classes;
  int groups_multiply_sources = adds_sources && n_classes > 0;
  // Then the intercept is added once a level, not once a row.
  int starts_with_groups = size(level) > 0 && !adds_sources && varied_class[1] == 0;
}
parameters {
  vector[n_free] white;
}
transformed parameters {
  // Here the intercept is that of an average plant, and effects are per standard deviation.
  vector[n_scalars] scalars = typical;
  vector[n_levels] level_effect;
  {
    vector[n_free] free = unwhiten(white, origin, rotation, stretch);
    for (k in 1 : n_estimated) {
      int at = estimated[k];
      scalars[at] = is_positive[at] ? typical[at] * exp(free[k]) : typical[at] + unit[at] * free[k];
      if (is_positive[at]) jacobian += free[k];
    }
    // A level's effect is what covariates, crowding and coarser groups leave unexplained.
    vector[n_levels] unexplained;
    if (n_levels && parameterization == ADAPTIVE) {
      unexplained = score - covariate_sums * scalars[COEF + 1 : EFFECT];
      if (n_summands) {
        unexplained -= explained_by_crowding(
          neighborhood_sums(kernel, scalars[DECAY], scalars[SHAPE], scalars[SIZE_EXPONENT],
                            distance, log_size, cell, pair, neighbor, position, n_neighbors,
                            projection),
          scalars[EFFECT + 1 : SD], layout, adds_sources, intercept_information, summand,
          summand_column, first_summand);
      }
    }
    for (term in coarsest_first) {
      int n = term_levels[term], first = first_level[term], last = first + n - 1;
      real sd = scalars[SD + term];
      vector[n] raw = segment(free, n_estimated + first, n);
      if (parameterization == CENTERED) {
        level_effect[first : last] = typical[SD + term] * raw;
      } else if (parameterization == NON_CENTERED) {
        level_effect[first : last] = sd * raw;
        jacobian += n * log(sd);
      } else {
        real precision = inv_square(scalars[SIGMA]);
        tuple(vector[n], real) placed = adaptive_effects_jacobian(
          raw, sd, precision * information[first : last], precision * unexplained[first : last]);
        level_effect[first : last] = placed.1;
        if (n_overlaps && last < n_levels) {
          vector[n_levels] added = zeros_vector(n_levels);
          added[first : last] = placed.1 - placed.2;
          unexplained -= csr_matrix_times_vector(n_levels, n_levels, overlap, overlap_column,
                                                 first_overlap, added);
        }
        for (at in 1 : SD) {
          if (takes_shift[term, at]) {
            scalars[at] = is_positive[at] ? scalars[at] * exp(-placed.2) : scalars[at] - placed.2;
            if (is_positive[at]) jacobian += -placed.2;
          }
        }
      }
    }
  }
}
model {
  array[n_classes] vector[n_coordinates] crowding = neighborhood_sums(
    kernel, scalars[DECAY], scalars[SHAPE], scalars[SIZE_EXPONENT], distance, log_size,
    cell, pair, neighbor, position, n_neighbors, projection);
  vector[n_classes] center = crowding_means(crowding, layout);
  // Standardizing at the current kernel keeps the effect apart from the kernel's parameters.
  vector[n_classes] spread = adds_sources ? center : crowding_sds(crowding, layout);
  vector[n_classes] effect = scalars[EFFECT + 1 : SD] ./ spread;
  vector[n_covariates] coef = scalars[COEF + 1 : EFFECT];

  // The predictor is `base + columns * weights`.
  vector[reduced ? 0 : n_focal] base;
  if (starts_with_groups) {
    base = (scalars[INTERCEPT] + level_effect)[level[1]];
  } else {
    base = rep_vector(scalars[INTERCEPT], size(base));
  }
  vector[n_columns] weights;
  int filled = n_covariates + n_exposures;
  weights[ : filled] = append_row(coef, ones_vector(n_exposures));
  for (c in 1 : n_classes) {
    if (folded) {
      weights[filled + 1 : filled + n_coordinates - 1] = effect[c] * crowding[c][2 : ];
      filled += n_coordinates - 1;
    } else {
      vector[n_focal] felt = size(vectors) ? vectors[c] * crowding[c] : crowding[c];
      felt = adds_sources ? fmax(felt, 0) : felt - center[c];
      vector[n_focal] added = effect[c] * felt;
      for (term in 1 : n_terms) {
        if (adds_sources && (varied_class[term] == 0 || varied_class[term] == c)) {
          added .*= exp(level_effect)[level[term]];
        } else if (varied_class[term] == c) {
          added += (level_effect / spread[c])[level[term]] .* felt;
        }
      }
      base += added;
    }
  }
  if (adds_sources) base = log(base);
  for (term in 1 + starts_with_groups : size(level)) {
    if (varied_class[term] == 0 && !groups_multiply_sources) base += level_effect[level[term]];
  }

  if (reduced) {
    weights[filled + 1 : ] = append_row(scalars[INTERCEPT], level_effect);
    observe_reduced_lp(n_focal, measure, columns, weights, scalars[SIGMA]);
  } else if (n_measures) {
    observe_measures_lp(family, measure, base, columns, weights, scalars[SIGMA],
                        scalars[SIGMA_EXPONENT], log_focal_size, scalars[DISPERSION]);
  } else if (n_intervals) {
    observe_survival_lp(years_survived, died, interval, base + columns * weights);
  } else {
    observe_counts_lp(family, count, trials, base, columns, weights, scalars[DISPERSION]);
  }

  for (term in 1 : n_terms) {
    segment(level_effect, first_level[term], term_levels[term]) ~ normal(0, scalars[SD + term]);
  }
  for (at in estimated) {
    if (!prior_is_users[at]) scalars[at] ~ prior(priors[at]);
  }
  // A user's prior is in their units, and needs a Jacobian.
  if (sum(prior_is_users)) {
    tuple(vector[n_scalars], vector[n_scalars]) converted = in_users_units(
      scalars, covariate_mean, center, spread, varied_class, adds_sources);
    for (at in estimated) {
      if (prior_is_users[at]) target += prior_lupdf(converted.1[at] | priors[at]) + log(converted.2[at]);
    }
  }
}
generated quantities {
  vector[n_estimated] in_units;
  vector[n_classes] crowding_mean, crowding_sd;
  {
    array[n_classes] vector[n_coordinates] crowding = neighborhood_sums(
      kernel, scalars[DECAY], scalars[SHAPE], scalars[SIZE_EXPONENT], distance, log_size,
      cell, pair, neighbor, position, n_neighbors, projection);
    crowding_mean = crowding_means(crowding, layout);
    crowding_sd = crowding_sds(crowding, layout);
    in_units = in_users_units(scalars, covariate_mean, crowding_mean,
                              adds_sources ? crowding_mean : crowding_sd, varied_class,
                              adds_sources).1[estimated];
  }
}

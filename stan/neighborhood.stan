// crowding[i, c] = sum over neighbors j of class c of
//                  weight[i, j] * size[j] ^ size_exponent * kernel(distance[i, j], decay[c])
// predictor      = intercept + sum over c of effect[i, c] * bend(crowding[i, c], crowding_power[c])
//                  + covariates * coef + Gaussian effects
// response       ~ family(link, predictor)
//
// The rows are all focal rows, or the few anchors from which a condensed likelihood infers the rest.
functions {
  #include functions/whitening.stan
  #include functions/priors.stan
  #include functions/scalars.stan
  #include functions/kernels.stan
  #include functions/sources.stan
  #include functions/layouts.stan
  #include functions/neighbors.stan
  #include functions/groups.stan
  #include functions/gauge.stan
  #include functions/families.stan
  #include functions/condensed.stan
}
data {
  int<lower=1> n_rows;

  // Every parameter but the levels' effects, then those that this model holds constant.
  int<lower=1> n_estimated;
  int<lower=n_estimated> n_scalars;
  vector[n_scalars] typical;
  vector<lower=0>[n_estimated] unit;
  array[n_estimated] int<lower=0, upper=1> is_positive, prior_is_users;
  array[n_estimated] vector[4] priors;
  array[n_estimated] int<lower=0, upper=n_estimated> about_id;
  int<lower=1, upper=n_scalars> intercept_id, shape_id, size_exponent_id;
  int<lower=1, upper=n_scalars> sigma_id, sigma_exponent_id, tails_id;

  // Covariates, centered.
  int<lower=0> n_covariates, n_exposures;
  array[n_covariates] int<lower=1, upper=n_estimated> coef_id;
  matrix[n_rows, n_covariates] covariates;
  vector[n_covariates] covariate_mean;
  vector[n_exposures] log_exposure;

  // Neighbors. `distance` and `log_size` hold the distinct distances and the plants, or nodes.
  int<lower=1> kernel;
  int<lower=0, upper=1> adds_sources;  // the mean is a background plus what each source adds
  int<lower=0> n_classes, n_distances, n_sizes;
  array[n_classes] int<lower=1, upper=n_estimated> effect_id;
  array[n_classes] int<lower=0, upper=n_scalars> decay_id, power_id;
  int<lower=0, upper=n_classes> n_sensitive;  // the classes whose effect depends on covariates
  array[n_sensitive, n_covariates] int<lower=1, upper=n_scalars> effect_coef_id;
  array[n_estimated] int<lower=0, upper=n_classes> per_class;  // whose crowding standardizes it
  vector[n_distances] distance;
  vector[n_sizes] log_size;
  // Sources of seed: what else decides their weight, and the plants whose status was seen.
  int<lower=0> n_traits, n_statuses;
  matrix[n_sizes, n_traits] traits;
  array[n_traits ? n_traits + 1 : 0] int<lower=1, upper=n_scalars> fecundity_id;
  vector[n_statuses] status_log_size;
  array[n_statuses] int<lower=0> n_mature, n_seen;
  // Ground whose sources are not summed one by one. The compressed layout has it within.
  int<lower=0> n_rings, n_audiences;
  vector[n_rings] ring;
  array[n_rings ? 2 : 0] matrix[n_rows, n_rings] ring_areas;
  array[n_rings ? n_classes : 0] matrix[n_audiences, n_sizes] source_density;
  array[n_rings ? n_rows : 0] int<lower=1, upper=n_audiences> audience;
  // The layout. The arrays of the other two are empty.
  int<lower=0, upper=n_classes> n_matrices, n_segmented, n_compressed;
  int<lower=0> n_pairs, n_weighted, n_coordinates;
  array[n_matrices, n_matrices ? n_rows * n_sizes : 0] int<lower=1, upper=n_distances + 1> cell;
  array[n_pairs] int<lower=1, upper=n_distances> pair;
  array[n_pairs] int<lower=1, upper=n_sizes> neighbor;
  vector[n_weighted] pair_weight;
  array[n_segmented, n_rows] int<lower=0, upper=n_pairs + 1> position, n_neighbors;
  array[n_compressed] matrix[n_coordinates * n_sizes, n_distances] projection;
  array[n_compressed] matrix[n_rows, n_coordinates] vectors;

  // Gaussian effects that are sampled: first those that vary a class's effect, then those that add.
  int<lower=1, upper=3> parameterization;
  int<lower=0> n_groupings, n_levels;
  int<lower=0, upper=n_classes> n_varied;
  array[n_groupings] int<lower=1, upper=n_estimated> sd_id;
  array[n_groupings] int<lower=1, upper=n_levels> first_level, last_level;
  array[n_varied, n_rows] int<lower=1, upper=n_levels> level_of_row;
  // A sparse matrix for each grouping that adds, from its levels to the rows.
  int<lower=0> n_entries;
  vector[n_entries] entry;
  array[n_entries] int<lower=1, upper=n_levels> entry_level;
  array[n_groupings - n_varied, n_rows + 1] int<lower=1, upper=n_entries + 1> first_entry;

  // What makes sampling quick, and cannot change the posterior. See groups.stan and whitening.stan.
  vector<lower=0>[n_levels] information;
  vector[n_levels] score, score_per_partner;
  int<lower=0> n_pulls;
  vector[n_pulls] pull;
  array[n_pulls] int<lower=1, upper=n_rows> pull_row;
  array[n_levels + 1] int<lower=1, upper=n_pulls + 1> first_pull;
  array[n_groupings, n_estimated] int<lower=0, upper=1> is_partner;
  int<lower=n_estimated + n_levels, upper=n_estimated + n_levels> n_free;
  int<lower=1, upper=n_free> n_dense;
  vector[n_free] origin;
  matrix[n_dense, n_dense] rotation;
  vector<lower=0>[n_free - n_dense] stretch;

  // The responses. Arrays that the family does not use are empty.
  int<lower=1, upper=7> family;
  int<lower=0, upper=1> is_multiplicative;
  int<lower=0> n_measures, n_sized, n_counts, n_trials, n_intervals, n_died;
  vector[n_measures] measure;
  vector[n_sized] log_focal_size, log_scatter;
  array[n_counts] int<lower=0> count;
  array[n_trials] int<lower=0> trials;
  vector<lower=0>[n_intervals] interval, years_survived;
  array[n_died] int<lower=1, upper=n_intervals> died;

  // Or, in their place, their condensed likelihood. See condensed.stan.
  int<lower=0> n_summaries, n_leading, n_spreads;
  vector[n_summaries] summaries, summarized_peak;
  matrix[n_summaries, n_summaries ? n_rows : 0] summarize;
  array[n_spreads] int<lower=1, upper=n_estimated> spread_id;
  vector[n_spreads] spread_center, spread_power, spread_slope;
  vector<lower=0, upper=1>[n_spreads] spread_floor;
  matrix[n_spreads, n_spreads] spread_curvature;
  matrix[n_summaries, n_spreads] drift;
  matrix<lower=-1, upper=1>[n_leading * n_leading, n_spreads] variance_share;
  matrix[n_leading * n_leading, n_spreads] absorbed_share;
  // Where slopes vary by level, and the levels are integrated out.
  int<lower=0> n_integrated, n_columns, n_integrated_levels, n_products;
  int<lower=0, upper=n_classes> n_levered;
  array[n_integrated] int<lower=1, upper=n_columns> term_columns;
  array[n_columns] int<lower=1, upper=n_estimated> column_sd_id;
  matrix[n_columns, n_levered * n_rows + 1] lever;
  matrix[n_integrated_levels, n_products] grams;
  matrix[n_integrated ? n_leading : 0, n_leading + 1] unexplained_by;
  vector[n_integrated ? n_leading : 0] shared_shift;
  // Rows that move too far for a normal likelihood. The responses above are then theirs.
  int<lower=0> n_far;
  matrix[n_far, n_summaries] far_felt;
  vector[n_far] far_center, far_slope, far_bend;
  // Coordinates for such a likelihood, which cannot change the posterior either. See gauge.stan.
  int<lower=0> n_linear, n_gauged, n_gauges;
  array[n_linear] int<lower=1, upper=n_estimated> linear_id;
  vector[n_linear] linear_peak;
  matrix[n_linear, n_spreads] linear_share;
  matrix[n_gauges, n_rows] gauge;
  array[n_gauged] vector[n_gauges] gauged_peak;
  int<lower=0> n_rates;
  array[n_rates] int<lower=1, upper=n_estimated> rate_id;
  vector[n_rates] rate_peak;
}
parameters {
  vector[n_free] white;
}
transformed parameters {
  // Here the intercept is that of an average plant, and effects are per standard deviation.
  vector[n_scalars] scalars;
  vector[n_levels] level_effect;
  vector[n_classes] crowding_mean, crowding_sd, center, spread;
  real log_likelihood;
  {
    vector[n_free] free = unwhiten(white, origin, rotation, stretch);
    vector[n_levels] raw = tail(free, n_levels);
    scalars = constrain_jacobian(head(free, n_estimated), typical, unit, is_positive);

    // 1. Sum the neighbors, and bend the sums.
    array[n_classes] vector[n_rows] crowding;
    (crowding, crowding_mean, crowding_sd) = sum_neighbors(
      kernel, distance, scalars[decay_id], scalars[shape_id],
      plant_weights(log_size, scalars[size_exponent_id], traits, scalars[fecundity_id]),
      n_rows, cell, pair, pair_weight, neighbor, position, n_neighbors, projection, vectors,
      ring, ring_areas, source_density, audience, scalars[fecundity_id]);
    (crowding, center, spread) = bend_crowding(crowding, crowding_mean, crowding_sd, scalars, power_id);
    vector[n_spreads] growth = expm1(spread_power .* (free[spread_id] - spread_center));
    scalars = gauge_jacobian(scalars, effect_id, linear_id, crowding, center, spread, gauge,
                             gauged_peak, linear_peak, linear_share, unit, growth);
    scalars = straight_total_jacobian(scalars, rate_id, rate_peak);

    // 2. Let each class's effect vary among focal plants: by covariates, and by levels.
    array[max(n_sensitive, n_varied)] vector[n_rows] deviation;
    for (c in 1 : n_sensitive) deviation[c] = covariates * scalars[effect_coef_id[c]];
    for (c in 1 : n_varied) {
      int first = first_level[c], last = last_level[c];
      real taken;
      (level_effect[first : last], taken) = place_levels_jacobian(
        parameterization, raw[first : last], scalars[sd_id[c]], typical[sd_id[c]],
        information[first : last], score[first : last], scalars[sigma_id], is_partner[c]);
      scalars = take_back_jacobian(scalars, taken, is_partner[c], is_positive);
      vector[n_rows] own = level_effect[level_of_row[c]];
      deviation[c] = n_sensitive ? deviation[c] + own : own;
    }

    // 3. Add up the intercept, the neighbors' effect and the covariates.
    vector[n_rows] predictor = add_up(
      adds_sources, scalars[intercept_id], scalars[effect_id], deviation, crowding, center,
      spread, covariates, scalars[coef_id], log_exposure);

    // 4. Add the effects of groups and habitat.
    vector[n_scalars] unshifted = scalars;
    for (g in n_varied + 1 : n_groupings) {
      int first = first_level[g], last = last_level[g];
      real taken;
      (level_effect[first : last], taken) = place_levels_jacobian(
        parameterization, raw[first : last], scalars[sd_id[g]], typical[sd_id[g]],
        information[first : last],
        unexplained(score[first : last], score_per_partner[first : last],
                    partner(unshifted, is_partner[g], is_positive),
                    pull, pull_row, first_pull[first : last + 1], predictor),
        scalars[sigma_id], is_partner[g]);
      scalars = take_back_jacobian(scalars, taken, is_partner[g], is_positive);
      predictor = with_levels(predictor, level_effect[first : last], taken, entry, entry_level,
                              first_entry[g - n_varied]);
    }

    // 5. Observe the responses: through their summaries, or one by one.
    vector[n_summaries ? n_far : n_rows] observed;
    if (n_summaries) {
      (log_likelihood, observed) = observe_summaries(
        predictor, summaries, summarize, summarized_peak, n_leading, growth,
        spread_floor, spread_slope, spread_curvature, drift, variance_share,
        grams, unexplained_by, shared_shift, term_columns,
        level_amounts(lever, scalars[column_sd_id], n_levered, crowding, center, spread),
        absorbed_share, far_felt, far_center, far_slope, far_bend);
    } else {
      log_likelihood = 0;
      observed = predictor;
    }
    log_likelihood += observe(
      family, is_multiplicative, observed, measure, count, trials, years_survived, died, interval,
      scalars[sigma_id], scalars[sigma_exponent_id], log_focal_size, log_scatter, scalars[tails_id]);
  }
}
model {
  target += log_likelihood;
  target += observe_maturity(n_mature, n_seen, status_log_size, scalars[fecundity_id]);
  target += levels_prior(level_effect, scalars[sd_id], first_level, last_level);
  default_priors_lp(scalars, priors, prior_is_users, about_id);
  if (sum(prior_is_users)) {
    users_priors_lp(scalars, priors, prior_is_users, per_class, intercept_id, effect_id,
                    adds_sources, covariate_mean, coef_id, center, spread);
  }
}

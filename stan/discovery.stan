// Introductions of alien species, from the years in which they were first recorded.
//
//   introductions[t] ~ Poisson(exp(log_rate + trend * t + smooth[t] + covariates[t] * coef))
//
// They join an initial stock, and wait to be found. The models differ in how that happens.
functions {
#include functions/whitening.stan
#include functions/straightening.stan
#include functions/priors.stan
#include functions/introductions.stan
#include functions/detection.stan
#include functions/surveys.stan
}
data {
  int<lower=1, upper=4> model_code;       // in the order of the names in transformed data
  int<lower=2> n_years;
  int<lower=0> unwatched;                 // leading years with introductions, before the series
  vector[n_years] time;
  array[n_years] int<lower=0> aliens;
  array[n_years] int<lower=0> natives;
  int<lower=0> native_pool;               // natives waiting at the start

  int<lower=0, upper=1> linear;
  int<lower=0> n_waves;                   // of the smooth curve. See records/waves.py
  matrix[n_years, n_waves] waves;
  vector<lower=0>[n_waves] wave_information;
  vector[n_waves] wave_tilt;
  real<lower=0> source_pool;              // 0 if there is no end to the species that could come
  int<lower=0> n_covariates;
  matrix[n_years, n_covariates] covariates;
  int<lower=0> n_detection;
  matrix[n_years, n_detection] detection_predictors;
  int<lower=0> n_surveys, n_favor;        // the years with a record, in native_proportion
  matrix[n_surveys, n_favor] favor_predictors;

  // Where each parameter is, or 0 if the model has none. log_rate is first.
  int at_trend, at_coef, at_stock, at_detection, at_lag, at_dispersion;
  int at_smooth, at_spread, at_favor;
  int<lower=1> n_parameters;
  vector[n_parameters] unit;              // a parameter's size, so that `free` is of order one
  array[n_parameters] int<lower=0, upper=1> positive;
  array[n_parameters] vector[4] priors;
  // If so, the stock's prior is in units of the first year's introductions over their turnover.
  int<lower=0, upper=1> stock_is_relative;
  real<lower=0> turnover;                 // to which solow_costello adds its chance of detection
  int<lower=1, upper=n_years> recent_years;
  int<lower=0, upper=1> keep_chances;

  int n_free, n_dense;
  vector[n_free] origin;
  matrix[n_dense, n_dense] rotation;
  vector[n_free - n_dense] stretch;
  int n_keys, n_straightened, n_features;
  vector[n_straightened] center;
  matrix[n_straightened, n_straightened] root;
  matrix[n_straightened, n_features] bend, flare;
}
transformed data {
  int native_proportion = model_code == 1;
  int solow_costello = model_code == 2;
  int published = model_code == 4;

  vector[n_years] records = to_vector(aliens) + to_vector(natives);
  vector[n_years] aliens_recorded = cumulative_sum(to_vector(aliens));
  vector[n_years] natives_left = native_pool - cumulative_sum(to_vector(natives));
  vector[n_years] watched = append_row(zeros_vector(unwatched), ones_vector(n_years - unwatched));
  // The share of all records that a year's arrivals were in time for.
  vector[n_years] in_time = reverse(cumulative_sum(reverse(records))) / sum(records);

  array[n_years] int surveyed;
  array[n_years] int n_records;
  array[n_surveys] int survey_years;
  for (t in 1:n_years) {
    n_records[t] = aliens[t] + natives[t];
    surveyed[t] = native_proportion && n_records[t] > 0;
    if (surveyed[t]) survey_years[sum(surveyed[1:t])] = t;
  }
  vector[n_surveys] survey_aliens = to_vector(aliens[survey_years]);
  vector[n_surveys] survey_natives = to_vector(natives[survey_years]);
  vector[n_surveys] survey_natives_left = natives_left[survey_years];
  vector[n_surveys] native_odds = (survey_natives + 0.5) ./ (survey_natives_left + 1);
}
parameters {
  vector[n_free] white;
}
transformed parameters {
  vector[n_parameters] value;             // in the user's units
  vector[n_waves] wave;
  vector[n_waves ? n_dense : 0] unstraightened;
  real recent_rate, usual_stock, expected_undiscovered = 0;
  vector[keep_chances ? n_surveys : 0] chance;
  real log_density = 0, wave_density = 0;
  {
    vector[n_free] free = unwhiten(white, origin, rotation, stretch);
    if (n_keys) free = unstraighten_jacobian(free, n_keys, center, root, bend, flare);
    if (n_waves) unstraightened = head(free, n_dense);
    value = unit .* head(free, n_parameters);
    for (p in 1:n_parameters) if (positive[p]) value[p] = exp(value[p]);

    // 1. The course of introductions. The trend is sampled net of what the waves add to it.
    if (n_waves) {
      (wave, wave_density) = place_waves(segment(free, n_parameters + 1, n_waves), value[at_smooth],
                                         wave_information);
      value[at_trend] -= dot_product(wave_tilt, wave);
    }
    vector[n_years] arrivals = relative_introductions(linear, time, at_trend ? value[at_trend] : 0);
    if (n_waves) arrivals .*= exp(waves * wave);
    if (at_coef) arrivals .*= exp(covariates * segment(value, at_coef, n_covariates));
    real first = arrivals[1];
    real stock = at_stock ? exp(free[at_stock]) * dot_product(in_time, arrivals) : 0;
    arrivals[1] += stock;

    // 2. Their level. The data tell it far better than the first year's rate, so free[1] is that
    // level, and the stock is sampled relative to the introductions. The Jacobian is constant.
    vector[solow_costello ? n_years : 0] odds;
    vector[at_lag > 0] lag = segment(value, max(at_lag, 1), at_lag > 0);
    vector[native_proportion || published ? 0 : n_years + 1] fates;
    vector[n_surveys] usual = zeros_vector(n_surveys);
    if (at_favor) usual = favor_predictors * segment(value, at_favor, n_favor);
    if (native_proportion) {
      vector[n_years] rough_odds = zeros_vector(n_years);
      rough_odds[survey_years] = native_odds .* exp(usual);
      value[1] = free[1] - log(sum(head(expected_records(arrivals, rough_odds), n_years)));
    } else if (published) {
      // No more aliens may be recorded than were introduced: free[1] is the log margin over that.
      value[1] = log(max(aliens_recorded ./ cumulative_sum(arrivals))) + exp(free[1]);
    } else {
      if (solow_costello) {
        odds = watched .* exp(detection_predictors * segment(value, at_detection, n_detection));
      }
      fates = fates_of(arrivals, odds, lag, unwatched);
      value[1] = free[1] - log(sum(fates[(unwatched + 1):n_years]));
    }
    real level = exp(value[1]);
    arrivals *= level;
    if (source_pool > 0) arrivals = deplete(arrivals, source_pool);
    if (at_stock) value[at_stock] = level * stock;
    usual_stock = level * first / (turnover + (at_detection ? inv_logit(value[at_detection]) : 0));
    recent_rate = mean(tail(arrivals, recent_years));

    // 3. Their discovery.
    if (native_proportion) {
      int n_favors = at_spread ? n_surveys : 0;
      tuple(real, real, vector[n_surveys]) drawn = draw_from_pools(
        arrivals, segment(free, n_parameters + n_waves + 1, n_surveys), tail(free, n_favors), usual,
        at_spread ? value[at_spread] : 0, surveyed, survey_aliens, survey_natives,
        survey_natives_left);
      log_density = drawn.1;
      expected_undiscovered = drawn.2;
      if (keep_chances) chance = drawn.3;
    } else if (published) {
      vector[n_years] aliens_left = cumulative_sum(arrivals) - aliens_recorded;
      log_density = beta_binomial_lpmf(aliens | n_records, aliens_left, natives_left) + free[1];
      expected_undiscovered = aliens_left[n_years];
    } else {
      if (source_pool > 0) fates = fates_of(arrivals, odds, lag, unwatched);
      else fates *= level;
      vector[n_years - unwatched] expected = fates[(unwatched + 1):n_years];
      log_density = at_dispersion
                    ? neg_binomial_2_lpmf(aliens[(unwatched + 1):] | expected, value[at_dispersion])
                    : poisson_lpmf(aliens[(unwatched + 1):] | expected);
      expected_undiscovered = fates[n_years + 1];
    }
  }
}
model {
  target += log_density + wave_density;
  for (p in 1:n_parameters) {
    real relative = p == at_stock && stock_is_relative ? value[p] / usual_stock : value[p];
    relative ~ prior(priors[p]);
    if (positive[p]) target += log(relative);
  }
}

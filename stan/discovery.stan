// Introductions of alien species, from the years in which they were first recorded.
//
//   introductions[t] ~ Poisson(exp(log_rate + trend * t + covariates[t] * coef))
//
// They join an initial stock, and wait to be found. The models differ in how that happens.
functions {
#include functions/whitening.stan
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
  int<lower=0> n_covariates;
  matrix[n_years, n_covariates] covariates;
  int<lower=0> n_detection;
  matrix[n_years, n_detection] detection_predictors;

  // Where each parameter is, or 0 if the model has none. log_rate is first.
  int at_trend, at_coef, at_stock, at_detection, at_lag, at_dispersion;
  int<lower=1> n_parameters;
  vector[n_parameters] unit;              // a parameter's size, so that `free` is of order one
  array[n_parameters] int<lower=0, upper=1> positive;
  array[n_parameters] vector[4] priors;
  int<lower=0, upper=1> keep_chances;

  int n_free, n_dense;
  vector[n_free] origin;
  matrix[n_dense, n_dense] rotation;
  vector[n_free - n_dense] stretch;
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

  int n_surveys = n_free - n_parameters;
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
}
parameters {
  vector[n_free] white;
}
transformed parameters {
  vector[n_parameters] value;             // in the user's units
  real expected_undiscovered = 0;
  vector[keep_chances ? n_surveys : 0] chance;
  real log_density = 0;
  {
    // The data tell the overall level far better than the first year's rate. So free[1] is that
    // level, and the stock is sampled relative to the introductions. The Jacobian is constant.
    vector[n_free] free = unwhiten(white, origin, rotation, stretch);
    value = unit .* head(free, n_parameters);
    if (at_lag) value[at_lag] = exp(value[at_lag]);
    if (at_dispersion) value[at_dispersion] = exp(value[at_dispersion]);

    vector[n_years] arrivals = relative_introductions(linear, time, at_trend ? value[at_trend] : 0);
    if (at_coef) arrivals .*= exp(covariates * segment(value, at_coef, n_covariates));
    real stock = at_stock ? exp(free[at_stock]) * dot_product(in_time, arrivals) : 0;
    arrivals[1] += stock;

    if (native_proportion) {
      value[1] = free[1] - log(dot_product(in_time, arrivals));
      tuple(real, real, vector[n_surveys]) drawn
        = draw_from_pools(exp(value[1]) * arrivals, tail(free, n_surveys), surveyed,
                          survey_aliens, survey_natives, survey_natives_left);
      log_density = drawn.1;
      expected_undiscovered = drawn.2;
      if (keep_chances) chance = drawn.3;
    } else if (published) {
      // No more aliens may be recorded than were introduced: free[1] is the log margin over that.
      vector[n_years] introduced = cumulative_sum(arrivals);
      value[1] = log(max(aliens_recorded ./ introduced)) + exp(free[1]);
      vector[n_years] aliens_left = exp(value[1]) * introduced - aliens_recorded;
      log_density = beta_binomial_lpmf(aliens | n_records, aliens_left, natives_left) + free[1];
      expected_undiscovered = aliens_left[n_years];
    } else {
      vector[n_years + 1] fates;
      if (solow_costello) {
        vector[n_years] odds
          = watched .* exp(detection_predictors * segment(value, at_detection, n_detection));
        fates = at_lag ? expected_records_with_growth(arrivals, odds, value[at_lag], unwatched)
                       : expected_records(arrivals, odds);
      } else {
        fates = append_row(arrivals, 0);
      }
      vector[n_years - unwatched] expected = fates[(unwatched + 1):n_years];
      value[1] = free[1] - log(sum(expected));
      expected *= exp(value[1]);
      log_density = at_dispersion
                    ? neg_binomial_2_lpmf(aliens[(unwatched + 1):] | expected, value[at_dispersion])
                    : poisson_lpmf(aliens[(unwatched + 1):] | expected);
      expected_undiscovered = exp(value[1]) * fates[n_years + 1];
    }
    if (at_stock) value[at_stock] = exp(value[1]) * stock;
  }
}
model {
  target += log_density;
  for (p in 1:n_parameters) {
    value[p] ~ prior(priors[p]);
    if (positive[p]) target += log(value[p]);
  }
}

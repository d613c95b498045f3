/**
 * Follows Poisson arrivals until they are found (Solow and Costello 2004).
 *
 * @param arrivals the mean number that arrive in each year
 * @param odds of finding a waiting species in each year, from its year of arrival on
 * @return the expected records in each year, and last the expected number never found
 */
vector expected_records(vector arrivals, vector odds) {
  int n = size(arrivals);
  vector[n + 1] records;
  real waiting = 0;
  for (t in 1:n) {
    waiting = (waiting + arrivals[t]) / (1 + odds[t]);
    records[t] = waiting * odds[t];
  }
  records[n + 1] = waiting;
  return records;
}

/**
 * The same where exp(years since arrival - lag) adds to the log odds, as a population grows.
 *
 * @param unwatched the number of leading years in which the odds are zero
 */
vector expected_records_with_growth(vector arrivals, vector odds, real lag, int unwatched) {
  int n = size(arrivals);
  // By then the odds have grown 1e23-fold, and none is left to follow.
  real certain = 4;
  vector[n] records = rep_vector(0, n);
  vector[n] waiting = arrivals;
  for (age in 0:(n - 1)) {
    real growth = exp(exp(fmin(age - lag, certain)));
    for (cohort in 1:(n - age)) {
      real odds_now = odds[cohort + age] * growth;
      waiting[cohort] /= 1 + odds_now;
      records[cohort + age] += waiting[cohort] * odds_now;
    }
    if (age - unwatched > lag + certain) break;
  }
  return append_row(records, sum(waiting));
}

/**
 * By whichever of the two applies.
 *
 * @param lag of population growth, or empty
 * @param odds empty if every species is found in the year it arrives
 */
vector fates_of(vector arrivals, vector odds, vector lag, int unwatched) {
  if (size(odds) == 0) return append_row(arrivals, 0);
  return size(lag) ? expected_records_with_growth(arrivals, odds, lag[1], unwatched)
                   : expected_records(arrivals, odds);
}

/**
 * The aliens among each year's records, drawn without replacement from all species still waiting.
 *
 * The number of waiting aliens is unknown, since arrivals are Poisson. Give each survey a chance p
 * of finding any waiting species, with prior dp/p. Integrating p out leaves exactly the
 * hypergeometric likelihood. Keeping p sums the arrivals out instead: aliens found are
 * Poisson(p * expected waiting) and natives found are binomial(natives waiting, p). So no
 * parameter value is impossible, and no count has to be sampled.
 *
 * @param arrivals the mean number of aliens that arrive in each year
 * @param raw a coordinate for each survey, close to standard normal whatever the arrivals are
 * @param surveyed whether each year has any record
 * @param aliens, natives found by each survey
 * @param natives_left natives still waiting after each survey
 * @return the log density, the expected number of aliens never found, and each survey's chance
 */
tuple(real, real, vector) draw_from_pools(vector arrivals, vector raw, array[] int surveyed,
                                          data vector aliens, data vector natives,
                                          data vector natives_left) {
  int n = size(raw);
  // The odds times the pool are nearly gamma(records), and the root of that is nearly normal.
  vector[n] shifted = raw + 2 * sqrt(aliens + natives);
  vector[n] root = log1p_exp(shifted) / 2;
  vector[n] catches = square(root);
  vector[n] chance;
  vector[n] aliens_waiting;
  real waiting = 0;
  int s = 0;
  for (t in 1:size(arrivals)) {
    waiting += arrivals[t];
    if (surveyed[t]) {
      s += 1;
      aliens_waiting[s] = waiting;
      chance[s] = catches[s] / (catches[s] + waiting + (natives[s] + natives_left[s]));
      waiting *= 1 - chance[s];
    }
  }
  vector[n] log_missed = log1m(chance);
  real likelihood = dot_product(aliens + natives, log(chance))
                    + dot_product(aliens, log(aliens_waiting)) - dot_product(chance, aliens_waiting)
                    + dot_product(natives_left, log_missed);
  // dp/p in terms of raw. The logistic function of `shifted` is exp(shifted - 2 * root).
  real prior = sum(log_missed) + sum(shifted) - 2 * sum(root) - sum(log(root));
  return (likelihood + prior, waiting, chance);
}

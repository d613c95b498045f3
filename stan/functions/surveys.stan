/**
 * The aliens among each year's records, drawn without replacement from all species still waiting.
 *
 * The number of waiting aliens is unknown, since arrivals are Poisson. Give each survey a chance p
 * of finding any waiting species, with prior dp/p. Integrating p out leaves exactly the
 * hypergeometric likelihood. Keeping p sums the arrivals out instead: aliens found are
 * Poisson(p * expected waiting) and natives found are binomial(natives waiting, p). So no
 * parameter value is impossible, and no count has to be sampled.
 *
 * A survey may favor aliens: the log of their odds over the natives' is normal(usual, spread).
 *
 * @param arrivals the mean number of aliens that arrive in each year
 * @param raw a coordinate for each survey, close to standard normal whatever the arrivals are
 * @param raw_favor likewise, or empty if no survey favors either
 * @param surveyed whether each year has any record
 * @param aliens, natives found by each survey
 * @param natives_left natives still waiting after each survey
 * @return the log density, the expected number of aliens never found, and each survey's chance of
 *   finding an alien
 */
tuple(real, real, vector) draw_from_pools(vector arrivals, vector raw, vector raw_favor,
                                          vector usual, real spread, array[] int surveyed,
                                          data vector aliens, data vector natives,
                                          data vector natives_left) {
  int n = size(raw), varies = size(raw_favor) > 0;
  vector[n] records = aliens + natives, pool = natives + natives_left;
  // The odds times the pool are nearly gamma(records), and the root of that is nearly normal.
  vector[n] shifted = raw + 2 * sqrt(records);
  vector[n] root = log1p_exp(shifted) / 2;
  vector[n] catches = square(root);
  // Each survey's favor is placed about where its own records put it.
  vector[size(raw_favor)] doubt, favor;
  vector[n] odds_ratio = ones_vector(n), usual_ratio = exp(usual);
  if (varies) {
    doubt = inv(1 + square(spread) * inv(inv(aliens + 0.5) + inv(natives + 0.5)));
    favor = spread * sqrt(doubt) .* raw_favor;
  }
  vector[n] chance, aliens_waiting;
  real waiting = 0;
  int s = 0;
  for (t in 1:size(arrivals)) {
    waiting += arrivals[t];
    if (surveyed[t]) {
      s += 1;
      aliens_waiting[s] = waiting;
      if (varies) {
        real of_natives = records[s] * pool[s] / (pool[s] + waiting * usual_ratio[s]);
        real surprise = (aliens[s] + 0.5) / (natives[s] + 0.5) * (of_natives + 0.5)
                        / (records[s] + 0.5 - of_natives);
        favor[s] += (1 - doubt[s]) * log(surprise);
        odds_ratio[s] = usual_ratio[s] * exp(favor[s]);
      }
      chance[s] = catches[s] / (catches[s] + waiting + pool[s] / odds_ratio[s]);
      waiting *= 1 - chance[s];
    }
  }
  vector[n] native_odds = catches ./ (aliens_waiting .* odds_ratio + pool);
  real likelihood = dot_product(aliens, log(chance .* aliens_waiting))
                    - dot_product(chance, aliens_waiting) + dot_product(natives, log(native_odds));
  // With dp/p in terms of raw. The logistic function of `shifted` is exp(shifted - 2 * root).
  real log_density = likelihood - dot_product(pool + 1, log1p(native_odds))
                     + sum(shifted) - 2 * sum(root) - sum(log(root));
  if (varies) log_density += 0.5 * (sum(log(doubt)) - dot_self(favor) / square(spread));
  return (log_density, waiting, chance);
}

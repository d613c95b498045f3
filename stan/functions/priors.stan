/**
 * A prior given as data, up to a constant.
 *
 * @param prior a code and three arguments, as Prior.stan_row in config/priors.py makes them
 */
real prior_lpdf(real value, data vector prior) {
  if (prior[1] == 1) return normal_lupdf(value | prior[2], prior[3]);
  if (prior[1] == 2) return normal_lupdf(value | 0, prior[2]);
  if (prior[1] == 3) return student_t_lupdf(value | prior[2], prior[3], prior[4]);
  if (prior[1] == 4) return lognormal_lupdf(value | prior[2], prior[3]);
  if (prior[1] == 5) return exponential_lupdf(value | prior[2]);
  if (prior[1] == 6) return gamma_lupdf(value | prior[2], prior[3]);
  return 0;
}

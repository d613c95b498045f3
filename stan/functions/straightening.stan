/**
 * Coordinates in which a curved or flaring posterior is about normal. They cannot change it.
 * records/straightening.py fits them to a pilot run.
 */

/** Each key squashed, their cubes, and their products. */
vector ridge_features(vector keys) {
  int n = size(keys), at = 2 * n;
  vector[n] squashed = 2.5 * tanh(keys / 2.5);
  vector[2 * n + choose(n + 1, 2)] features;
  features[1:2 * n] = append_row(squashed, squashed .* square(squashed));
  for (key in 1:n) {
    features[at + 1:at + key] = squashed[key] * head(squashed, key);
    at += key;
  }
  return features;
}

/**
 * The mean and spread of each coordinate follow the first `n_keys`, which follow earlier ones.
 *
 * @param bend, flare a row a coordinate, and a column a feature
 */
vector unstraighten_jacobian(vector straight, int n_keys, data vector center, data matrix root,
                             data matrix bend, data matrix flare) {
  int n = size(center);
  vector[n_keys] keys = zeros_vector(n_keys);
  vector[cols(bend)] features = zeros_vector(cols(bend));
  for (key in 1:n_keys) {
    keys[key] = bend[key] * features + exp(flare[key] * features) * straight[key];
    features = ridge_features(keys);
  }
  vector[n] log_spread = flare * features;
  jacobian += sum(log_spread);
  vector[n] bent = bend * features + exp(log_spread) .* head(straight, n);
  return append_row(center + root * bent, straight[(n + 1):]);
}

/**
 * Three ways to sum size weight times kernel weight over each focal plant's neighbors.
 */

/**
 * @param weight at each distinct distance
 * @param cell for each plant and focal plant, 1 if they are no neighbors, else 1 + the number of
 *   their distance. A distance of 0 cannot mean absent: plants that share a place are neighbors.
 */
vector matrix_sums(vector weight, vector size_weight, array[] int cell) {
  int n_plants = size(size_weight);
  return to_matrix(append_row(0, weight)[cell], size(cell) %/% n_plants, n_plants) * size_weight;
}

/**
 * @param weight of each pair
 * @param size_weight of each pair's neighbor
 * @param position where each focal plant's pairs start
 * @param count how many they are
 */
vector segment_sums(vector weight, vector size_weight, array[] int position, array[] int count) {
  vector[size(count)] sums;
  for (i in 1 : size(count)) {
    // An empty neighborhood in the last row has a position past the end.
    sums[i] = count[i] == 0 ? 0 : dot_product(segment(weight, position[i], count[i]),
                                              segment(size_weight, position[i], count[i]));
  }
  return sums;
}

/**
 * The sums as their mean, followed by their coordinates on a few orthogonal vectors of mean 0
 * and variance 1. The cost does not depend on the number of pairs.
 *
 * @param weight at each distance node
 * @param size_weight at each size node
 * @param projection a row for each coordinate and size node, a column for each distance node
 */
vector compressed_sums(vector weight, vector size_weight, data matrix projection) {
  int n_sizes = size(size_weight);
  return to_matrix(projection * weight, rows(projection) %/% n_sizes, n_sizes) * size_weight;
}

/** The crowding of each class of neighbors, in the layout whose arrays are not empty. */
array[] vector neighborhood_sums(int kernel, real decay, real shape, real size_exponent,
                                 data vector distance, data vector log_size,
                                 array[,] int cell, array[] int pair, array[] int neighbor,
                                 array[,] int position, array[,] int count,
                                 data array[] matrix projection) {
  vector[size(distance)] weight = kernel_weights(kernel, distance, decay, shape);
  vector[size(log_size)] size_weight = exp(size_exponent * log_size);
  int n_classes = size(cell) + size(count) + size(projection);
  int n = size(cell) ? size(cell[1]) %/% size(log_size)
          : size(projection) ? rows(projection[1]) %/% size(log_size)
          : n_classes ? size(count[1]) : 0;
  array[n_classes] vector[n] sums;
  for (c in 1 : n_classes) {
    if (size(cell)) {
      sums[c] = matrix_sums(weight, size_weight, cell[c]);
    } else if (size(projection)) {
      sums[c] = compressed_sums(weight, size_weight, projection[c]);
    } else {
      sums[c] = segment_sums(weight[pair], size_weight[neighbor], position[c], count[c]);
    }
  }
  return sums;
}

vector crowding_means(array[] vector sums, int layout) {
  vector[size(sums)] means;
  for (c in 1 : size(sums)) means[c] = layout == 3 ? sums[c, 1] : mean(sums[c]);
  return means;
}

vector crowding_sds(array[] vector sums, int layout) {
  vector[size(sums)] sds;
  for (c in 1 : size(sums)) {
    sds[c] = layout == 3 ? norm2(sums[c][2 : ]) : sd(sums[c]) * sqrt(1 - 1.0 / size(sums[c]));
  }
  return sds;
}

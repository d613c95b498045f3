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

/**
 * The crowding of each class of neighbors, in the layout whose arrays are not empty.
 *
 * @param decay of each class
 * @param pair_weight how much each pair counts; empty if all count alike
 * @param vectors turn the compressed coordinates into crowding at the rows
 * @param density of each class, takes the plants to a unit of area for each `audience` of rows
 * @return crowding, and its mean and standard deviation over all focal rows
 */
tuple(array[] vector, vector, vector) sum_neighbors(
    int kernel, data vector distance, vector decay, real shape, vector size_weight, int n_rows,
    array[,] int cell, array[] int pair, data vector pair_weight,
    array[] int neighbor, array[,] int position, array[,] int count,
    data array[] matrix projection, data array[] matrix vectors, data vector ring,
    data array[] matrix ring_areas, data array[] matrix density, array[] int audience,
    vector fecundity) {
  int n_classes = size(cell) + size(count) + size(projection);
  array[n_classes] vector[n_rows] sums;
  vector[n_classes] center, spread;
  vector[size(pair)] neighbor_weight = size_weight[neighbor];
  if (size(pair_weight)) neighbor_weight .*= pair_weight;
  for (c in 1 : n_classes) {
    vector[size(distance)] weight = kernel_weights(kernel, distance, decay[c], shape);
    if (size(projection)) {
      vector[cols(vectors[c])] coordinates = compressed_sums(weight, size_weight, projection[c]);
      sums[c] = vectors[c] * coordinates;
      center[c] = coordinates[1];
      spread[c] = norm2(coordinates[2 : ]);
    } else {
      sums[c] = size(cell) ? matrix_sums(weight, size_weight, cell[c])
                : segment_sums(weight[pair], neighbor_weight, position[c], count[c]);
      if (size(ring)) {
        sums[c] += from_ground(kernel_weights(kernel, ring, decay[c], shape), ring_areas,
                               (density[c] * size_weight)[audience],
                               size(fecundity) ? fecundity[3] : 1);
      }
      center[c] = mean(sums[c]);
      spread[c] = sd(sums[c]) * sqrt(1 - 1.0 / n_rows);
    }
  }
  return (sums, center, spread);
}

// A normal distribution shaped like a posterior, on which to count the default sampler's steps.
data {
  int n;
  vector[n] center;
  matrix[n, n] whitener;
}
parameters {
  vector[n] free;
}
model {
  target += -0.5 * dot_self(whitener * (free - center));
}

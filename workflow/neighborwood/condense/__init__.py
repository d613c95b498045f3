"""The fast path: all rows, pairs and Gaussian effects, condensed to a few numbers."""

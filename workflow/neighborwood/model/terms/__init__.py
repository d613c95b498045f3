"""The summands of the predictor. Each gives all that any stage needs to know of it."""

"""Bayesian models of plant neighborhoods and of alien introduction rates."""

"""Fitting the neighborhood model."""

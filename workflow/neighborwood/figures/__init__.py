"""Figures, each with the numbers drawn in it."""

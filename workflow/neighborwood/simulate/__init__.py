"""Simulated maps and site designs, with responses drawn from the model."""

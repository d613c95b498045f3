"""The neighborhood model in NumPy: what simulation, checks and predictions evaluate."""

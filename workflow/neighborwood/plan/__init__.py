"""What the Snakefile needs to plan a run. Nothing here imports NumPy or pandas."""

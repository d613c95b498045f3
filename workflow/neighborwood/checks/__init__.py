"""What reviewers ask of a fit: comparison, validation, identifiability and power."""

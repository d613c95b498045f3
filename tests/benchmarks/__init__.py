"""Our speed beside that of the published method and of NumPyro."""

"""The figures, tables and claims of the published studies."""

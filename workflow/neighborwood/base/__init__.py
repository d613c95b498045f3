"""What every stage stands on: errors, paths, the clock, CSV files and the tidy study."""

"""What a fit leaves: the stored draws, their summary, and their comparison."""

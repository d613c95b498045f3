"""What a fitted effect means: one more neighbor, its reach, seed rain and predictions."""

"""The published figures and tables."""

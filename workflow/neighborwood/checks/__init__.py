"""The checks of one fit."""

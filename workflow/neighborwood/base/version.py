"""The release, as packages and results record it."""

VERSION = "0.1.0"

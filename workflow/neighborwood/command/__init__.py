"""The command `neighborwood`, and what `init` and `check` do."""

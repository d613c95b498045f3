"""NUTS through CmdStan, for any of our Stan programs."""

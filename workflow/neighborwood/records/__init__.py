"""First records of alien and native species, and the introductions behind them."""

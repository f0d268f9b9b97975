"""`config.toml`: its tables, and how it is read."""

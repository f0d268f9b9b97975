"""Sessions on remote targets and in Safari."""

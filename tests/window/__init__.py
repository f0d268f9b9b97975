"""A package, so that its modules can share one window."""

"""The step record, and the recorders that the whole app shares: the audit and the window's activity."""

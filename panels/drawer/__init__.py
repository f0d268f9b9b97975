"""The drawer below the panels, with the current one's network and console."""

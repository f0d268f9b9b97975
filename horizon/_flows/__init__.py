"""Flows: a job that was done once, as a file that can be replayed with no model."""

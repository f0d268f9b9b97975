"""Finds the element that a step's target names, for calls and flows alike."""

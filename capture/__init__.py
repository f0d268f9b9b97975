"""Turns what browsers produce into files. Internal."""

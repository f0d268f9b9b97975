"""Chromium, Chrome and Edge, over CDP on a pair of pipes."""

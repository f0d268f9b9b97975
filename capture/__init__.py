"""Turns what browsers produce into files: network logs, HAR, videos and reports, with credentials masked. Internal."""

"""Chromium, Chrome and Edge: Playwright for launch, contexts and lifecycle, and its CDP sessions for the hot paths."""

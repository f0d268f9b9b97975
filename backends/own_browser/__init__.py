"""Reads the sign-in of some sites from the person's own browser, and changes nothing there."""

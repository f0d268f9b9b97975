"""Colours, icons and the small widgets that the rest of the window is made of."""

"""The parts of a panel that face its browser: contexts, tabs, the live view, downloads, and the network boundary."""

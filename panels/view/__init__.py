"""The live view of a page: its pixels, the agent drawn over them, and the person's input."""

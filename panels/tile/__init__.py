"""A tile shows one panel: its header, its live view, and the strips and prompts around those."""

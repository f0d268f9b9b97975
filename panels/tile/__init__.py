"""One panel in the window: its bar, its view, and whatever it has to ask the person."""

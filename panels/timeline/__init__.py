"""Looking back: the activity pane's list of steps, and the view of the one that is chosen."""

"""What a step is: its action, its target and its arguments. Calls, flows and teaching all speak this language."""

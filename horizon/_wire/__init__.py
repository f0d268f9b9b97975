"""What the app and its clients share. It imports nothing heavy, so that a client starts quickly."""

"""What is saved of one panel: network captures, video, the journal and the session report."""

"""The network drawer: a live table of the current panel's capture, and the details of a row."""

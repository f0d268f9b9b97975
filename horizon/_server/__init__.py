"""The way in: the tool socket, and the one gate that every call passes."""

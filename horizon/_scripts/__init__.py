"""Agents' Python scripts: the sandbox, the functions that a script calls, and its files."""

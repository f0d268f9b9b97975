"""Reads files in the place of a page: PDFs, in a process of their own, and text."""

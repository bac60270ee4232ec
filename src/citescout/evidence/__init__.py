"""Judges what was found, and chooses what a reader is shown of it."""

"""Judges whether each claim in a text follows from its sources."""

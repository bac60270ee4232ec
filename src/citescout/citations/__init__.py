"""Marks, claims, and the check of an answer against its sources."""

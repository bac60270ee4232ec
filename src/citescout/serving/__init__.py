"""Serves a `Scout` to other programs."""

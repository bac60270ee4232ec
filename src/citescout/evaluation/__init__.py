"""Measures which strategy answers a set of questions best, and at what cost."""

"""Calling a language model: the choice of one, its faults, prices and limits."""

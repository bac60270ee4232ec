"""Chooses what to quote when no model writes, and judges how far to trust it."""

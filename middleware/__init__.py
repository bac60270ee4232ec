"""Agent behaviours, one to a file."""

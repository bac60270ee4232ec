"""Ways to look at stored threads."""

"""What to search for, and what a reader is shown of what was found."""

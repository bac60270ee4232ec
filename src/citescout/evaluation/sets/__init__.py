"""Question sets: their format, how they are read and written, and how they are made."""

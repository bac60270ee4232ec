"""The user's files: which there are, how each format is read, and how it is split."""

"""Where conversations are stored, and how they are read back."""

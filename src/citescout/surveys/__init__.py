"""The same questions for every document: what is read of one, its cells, and those saved."""

"""One middleware to a file, with the state that they share and the events that they report."""

"""One middleware to a file, with the state and the few functions that they share."""

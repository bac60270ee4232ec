"""`citescout eval`, and the commands that make its sets."""

"""Plain values, errors and limits, which every other layer shares."""

"""Makes an answer from the evidence, and checks its marks and claims against the sources."""

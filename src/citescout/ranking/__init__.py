"""Orders passages for a query: encoders, vectors and fusion."""

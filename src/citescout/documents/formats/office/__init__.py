"""The files that offices hold. Each reader runs in the converter, a process of its own."""

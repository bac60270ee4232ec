"""Reads a question, and makes the queries that search for it."""

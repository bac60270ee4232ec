"""What a document is made of: blocks with their labels, tables, and passages."""

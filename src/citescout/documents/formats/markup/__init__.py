"""What documentation sites add to Markdown and reStructuredText: tables, tabs and includes."""

"""Pages from the web: fetched with care, turned into Markdown, and kept."""

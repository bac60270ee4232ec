"""From files to passages, an index, a ranking and checked quotes. No LangChain here."""

"""The local index in Tantivy, kept in step with the folder."""

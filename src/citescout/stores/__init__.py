"""Where passages are indexed: one protocol, with Tantivy and OpenSearch behind it."""

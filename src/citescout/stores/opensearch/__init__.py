"""An index that several machines share, in OpenSearch. One ingests, and any number read."""

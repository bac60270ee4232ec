"""Ask a folder of documents a question; get a short answer with checked citations."""

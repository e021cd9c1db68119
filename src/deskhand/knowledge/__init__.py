"""What an assistant can look up: documents, their ingest, and search."""

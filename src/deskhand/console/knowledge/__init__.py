"""The Knowledge pages: documents, uploads and a test search."""

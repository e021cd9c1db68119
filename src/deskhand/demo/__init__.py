"""A sample business with its own backend."""

"""Direct messages to a professional Instagram account."""

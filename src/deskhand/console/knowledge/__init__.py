"""Documents, and what a search finds in them."""

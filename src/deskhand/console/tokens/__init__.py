"""The page for API tokens."""

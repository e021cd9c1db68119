"""Direct messages to a professional Instagram account. `adapter.py` builds on `meta`."""

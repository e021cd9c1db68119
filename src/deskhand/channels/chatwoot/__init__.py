"""Chatwoot: Deskhand as the agent bot of an existing inbox. Start with `adapter.py`."""

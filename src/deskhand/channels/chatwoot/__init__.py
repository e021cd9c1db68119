"""Chatwoot: Deskhand as the agent bot of an existing inbox."""

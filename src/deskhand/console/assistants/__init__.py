"""Assistants: their editor, the playground, and what their models are doing."""

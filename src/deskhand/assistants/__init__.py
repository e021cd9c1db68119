"""Assistants, their prompt and the turn."""

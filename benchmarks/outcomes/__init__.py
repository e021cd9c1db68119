"""Measures how well the outcome of a conversation is derived from its log."""

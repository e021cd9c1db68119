"""Conversation tests: what a customer says, what backends answer, and what should happen."""

"""Channels: the list, and an editor that each kind's config fills."""

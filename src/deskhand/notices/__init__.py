"""Tells programs and staff what happened in conversations: webhooks and alerts."""

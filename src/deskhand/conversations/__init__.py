"""Conversations: an append-only log of entries, with an owner and a contact.

Start with `entries` and `log`. A customer's message comes in through `messages`.
"""

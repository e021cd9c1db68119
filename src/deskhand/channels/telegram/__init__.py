"""Telegram, through its Bot API. Start with `adapter.py`, which `channels.messaging` drives.

Updates come by polling or by webhook, and `incoming.py` turns them into events. The adapter renders
a reply as requests, and `client.py` sends them.
"""

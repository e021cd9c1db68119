"""Telegram, through its Bot API. Start with `adapter.py`.

Updates come by polling or by webhook, and `incoming.py` turns them into events. `outgoing.py` turns
a reply into requests, and `client.py` sends them. `channels.messaging` does all in between.
"""

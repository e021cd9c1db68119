"""The inbox. `routes` has the list and what staff do in a conversation.

`events` is the stream that keeps pages live. `transcript` also serves the playground.
"""

"""Webhooks that tell programs, and alerts that tell staff, what has happened.

Both are subscriptions (`manage.py`, `store.py`). Start with `fanout.py`, which queues a
notification for each one that wants an event. `outbox.py` sends it through `senders.py`.
"""

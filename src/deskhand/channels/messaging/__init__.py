"""The pipeline that all messaging platforms share. Start with `intake.py` and `outbox.py`.

In: a webhook reaches `routes.py`, or `supervisor.py` runs the adapter's polling. The adapter parses
the payload into `events.py`'s types. `intake.py` drops duplicates, finds the conversation through
`threads.py`, and stores the message, which enqueues the assistant's turn.

Out: appending a reply to the log enqueues `DeliveryDue`. `outbox.py` has the adapter render it as
parts and send each, and `deliveries.py` records every attempt.
"""

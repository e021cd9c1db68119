"""WhatsApp, through the Cloud API. Start with `adapter.py`, which builds on `meta`."""

"""What WhatsApp, Instagram and Facebook Messenger share. It is no kind of channel itself.

Start with `adapter.py`, which holds the base classes of their adapters.
"""

"""What WhatsApp, Instagram and Facebook Messenger share. Start with `adapter.py`."""

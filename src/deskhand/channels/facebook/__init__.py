"""Facebook Messenger, whose kind is named `messenger`. `adapter.py` builds on `meta`."""

"""The chat widget for a business's website. Its scripts are in `static/`.

Start with `routes.py`. `visitors.py` admits a browser, and `chat.py` carries its conversation.
"""

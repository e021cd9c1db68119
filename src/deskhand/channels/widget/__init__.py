"""The chat widget for a business's website. Its scripts are in `static/`.

Start with `routes.py`. `visitors.py` admits a browser, `chat.py` stores what it sends, and
`stream.py` tells it what happens. `seen.py` and `links.py` bring a visitor back by mail.
"""

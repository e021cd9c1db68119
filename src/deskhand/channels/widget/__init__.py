"""The chat widget for a business's website. Its scripts are in `static/`.

Start with `routes.py`. `visitors.py` admits a browser, `chat.py` stores its messages, and
`stream.py` sends it the replies.
"""

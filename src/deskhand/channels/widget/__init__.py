"""The chat widget for a business's website.

`pages.py` serves the loader and the frame, whose scripts are in `static/`. Start with `routes.py`,
which those scripts call: `visitors.py` admits a browser, `chat.py` stores its messages, and
`stream.py` sends it the replies.
"""

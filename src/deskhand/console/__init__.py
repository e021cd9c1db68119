"""The web console for staff: server-rendered HTML with a little JavaScript, and no build step.

Each folder is one area, with its `routes.py`, `templates/`, `static/` and German in `de.po`. Start
at `shell/context.py`, which every route uses, and at `tokens/`, the smallest area. `root.py` puts
them together, and `messages/` translates the messages of the other packages.
"""

"""The web console for staff: server-rendered HTML with a little JavaScript, and no build step.

A folder with a `routes.py` is an area, with `templates/`, German in `de.po` and often `static/`.
Start at `shell/context.py`, which every route uses, and at `tokens/`, the smallest area. `root.py`
puts them together, and `messages/` translates the messages of the other packages.
"""

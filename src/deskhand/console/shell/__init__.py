"""What all pages share: the layout, authentication, forms, errors and translation.

Start at `context`, which every route receives. `templates/ui.html` has the macros for forms, and
`static/forms.js` sends them.
"""

"""HTML for staff. Each folder is one area, with its routes, templates, static files and German."""

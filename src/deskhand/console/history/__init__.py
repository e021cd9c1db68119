"""The version history of a tool, an assistant or a document, and restoring a version.

`routes` shows what `changes` works out. `formatter` also serves the audit log and imports.
"""

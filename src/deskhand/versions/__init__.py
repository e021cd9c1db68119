"""Keeps the version history of tools, assistants and documents, and their ETags.

Each of those packages makes a `snapshot.Snapshot` of its subject, and `store` records it.
"""

"""Imports tools from other formats, and keeps an account's set-up as a file (`configuration`).

Start at `importer`. `formats` picks a parser, such as `openapi` or `curl`, `identity` matches its
`candidates` to existing tools, and `merge` keeps an admin's edits.
"""

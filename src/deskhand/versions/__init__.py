"""The versions of tools, assistants and documents."""

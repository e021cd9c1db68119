"""The version history and ETags of tools, assistants and documents. Start with `store`."""

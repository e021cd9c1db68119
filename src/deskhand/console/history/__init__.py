"""The version history of a tool, an assistant or a document. Start at `routes`."""

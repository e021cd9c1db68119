"""Tools of MCP servers. `manage` adds them, `tool` calls them, and only `client` loads the SDK."""

"""Tools of remote MCP servers. Only `client` loads the SDK, and only `session` imports that."""

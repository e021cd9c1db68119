"""The pages that connect an MCP server, and that review a tool which the server has changed."""

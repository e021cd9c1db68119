"""Connecting an MCP server, and reviewing a tool that it has changed."""

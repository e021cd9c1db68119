"""The tools that admins define and the model calls: HTTP APIs, and the tools of MCP servers.

Start with `interface`, which is all that a turn sees. A `definition` is validated (`fields/`),
`compiled`, and saved by `manage`. A call is validated (`arguments/`), run (`http/`, `mcp/`) and
recorded (`traces`). `editor/` helps an admin to get a tool right.
"""

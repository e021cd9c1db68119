"""The versions of a tool, an assistant or a document, and restoring one."""

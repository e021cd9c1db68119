"""The list of tools, and the editor with its test bench."""

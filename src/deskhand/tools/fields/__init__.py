"""The rules for a tool's fields, by group. `tools.definition` and `tools.compiled` apply them."""

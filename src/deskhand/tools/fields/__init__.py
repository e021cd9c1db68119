"""The rules for the fields of a tool, a module for each group. `tools.definition` applies them."""

"""Tool calls from a small model that has no tool calling: it chooses, and code does the rest."""

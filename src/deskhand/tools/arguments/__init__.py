"""A tool's parameters as JSON Schema, and checking a call's arguments. Start with `validation`."""

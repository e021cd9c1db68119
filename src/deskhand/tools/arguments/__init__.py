"""Declares a tool's parameters as JSON Schema, and holds calls to it. Start with `validation`."""

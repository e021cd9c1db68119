"""Importing tools: paste or drop, preview, tick."""

"""Brings tools in from elsewhere, and keeps configuration as a file."""

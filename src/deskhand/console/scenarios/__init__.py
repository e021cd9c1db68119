"""Stored scenarios, and their runs."""

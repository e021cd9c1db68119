"""Turns cURL commands into tools, without running anything or opening a file. Start at `parser`."""

"""Turns an OpenAPI description (2.0, 3.0 or 3.1) into tools, without I/O. Start at `parser`."""

"""Deskhand. These modules are internal: programs use the commands and the REST API."""

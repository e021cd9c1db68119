"""Calls an HTTP API. Start with `tool`, which goes through `request`, `client` and `response`."""

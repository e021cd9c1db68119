"""The REST API: it parses, calls one feature function and renders."""

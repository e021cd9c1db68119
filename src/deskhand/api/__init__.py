"""The REST API. A route parses its request, calls a feature's function and renders the result.

Start with `application.py`, which mounts one module for each resource. The docstrings of routes and
models are published as OpenAPI.
"""

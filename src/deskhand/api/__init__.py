"""The REST API. A route parses its request, calls a feature's function and renders the result.

Start with `application.py`, which mounts one module for each resource. All share `access.py`,
`inputs.py` and `problems.py`. The docstrings of routes and models are published as OpenAPI.
"""

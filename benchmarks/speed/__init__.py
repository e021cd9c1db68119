"""The speed benchmarks, one a module. `testbed` starts the server that they all measure."""

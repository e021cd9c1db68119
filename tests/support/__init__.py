"""What the tests share. They drive the real server, and patch none of its modules.

Start with `server`, which runs it in a thread, and `process`, which runs the command. `scripted`
plays the model, `loopback` a backend, and `shop` has the tools that most tests use. The fixtures
are in tests/conftest.py.
"""

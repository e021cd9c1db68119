"""Conversation tests: what a customer says, what backends answer, and what should happen.

Start at `definition`, then `runner`, which plays one in a `sandbox` and checks its `observation`
with `assertions` and `comparison`. `loader` reads the YAML. `store` and `suite` serve the console,
and `reports` the command line.
"""

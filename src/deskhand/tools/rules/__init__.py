"""A business's rules for a tool: CEL expressions, the lookups that feed them, and their verdicts.

Start with `judge`. `compiled` checks a tool's rules on saving, and `expression` runs one of them.
"""

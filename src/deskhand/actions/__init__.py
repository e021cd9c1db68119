"""The path of a call, from the model's wish to what the customer is told.

Start with `runner.py`, which names each stage, and then read `checks.py`.
"""

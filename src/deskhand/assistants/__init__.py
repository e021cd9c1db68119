"""Assistants: their settings (`definition`, `store`), and the turn in which one answers.

Start with `turn`. It asks the model in `model_step`, and gives its calls to `actions`.
"""

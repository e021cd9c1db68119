"""Prints a figure beside its target, and tells whether it holds."""


def at_most(label, figure, limit):
    return _judged(label, figure, f"at most {limit:g}", figure <= limit)


def at_least(label, figure, limit):
    return _judged(label, figure, f"at least {limit:g}", figure >= limit)


def _judged(label, figure, target, holds):
    print(f"{'holds' if holds else 'MISS':5}  {label}: {figure:.4g} ({target})")
    return holds

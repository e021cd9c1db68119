"""Truncates a result to the model's budget of characters, and says what was left out."""

from itertools import islice
from typing import Any

from deskhand.base.jsontext import compact_json

_MAX_KEPT = 4_096
_NOTE = "\n[This result was shortened. If what you need is not here, make a narrower request.]"


def truncate_text(text: str, budget: int) -> str:
    if len(text) <= budget:
        return text
    kept = text[: budget - 60]
    last_line_end = kept.rfind("\n")
    if last_line_end > len(kept) * 0.8:
        kept = kept[:last_line_end]
    return f"{kept}\n[{len(text) - len(kept):,} more characters left out]"


def truncate_json(value: Any, budget: int) -> str:
    """Shorten JSON by cutting long lists and texts, so that the fields after them survive."""
    whole = compact_json(value)
    if len(whole) <= budget:
        return whole
    best, low, high = None, 1, min(budget, _MAX_KEPT)
    while low <= high:
        keep = (low + high) // 2
        text = compact_json(_prune(value, keep))
        if len(text) + len(_NOTE) <= budget:
            best, low = text, keep + 1
        else:
            high = keep - 1
    return best + _NOTE if best else truncate_text(whole, budget)


def _prune(value: Any, keep: int) -> Any:
    """Keep `keep` items of each list, and fields and characters in proportion."""
    if isinstance(value, str):
        length = 100 + 20 * keep
        if len(value) > length + 40:
            return f"{value[:length]}[{len(value) - length:,} more characters left out]"
    elif isinstance(value, list):
        items = [_prune(item, keep) for item in value[:keep]]
        if len(value) > keep:
            items.append(f"[{len(value) - keep:,} more of {len(value):,} items left out]")
        return items
    elif isinstance(value, dict):
        # Records have few fields. An object with very many is a list by another name.
        width = len(value) if len(value) <= 100 else keep
        fields = {name: _prune(child, keep) for name, child in islice(value.items(), width)}
        if len(value) > width:
            fields["..."] = f"[{len(value) - width:,} more of {len(value):,} fields left out]"
        return fields
    return value

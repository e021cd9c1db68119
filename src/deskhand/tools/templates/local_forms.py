"""Gives dates and amounts a second form, in the language of the customer who will read them.

Only what is printed takes that form. Arithmetic, comparisons and filters that cut or replace go by
the usual one, so a template computes the same in every language.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Self

from deskhand.language.formats import format_amount, with_local_names

LOCAL_FILTERS = ("date", "money", "number")
_KEEP_BOTH_FORMS = {"append", "prepend", "upcase", "downcase", "capitalize", "squish"}
_KEEP_BOTH_FORMS |= {"strip", "lstrip", "rstrip", "strip_newlines"}


class TwoForms(str):
    """A text that reads as `local` when it is printed."""

    local: str

    @classmethod
    def of(cls, usual: str, local: object) -> Self:
        text = cls(usual)
        text.local = str(local)
        return text


def local_form(value: object) -> object:
    return value.local if isinstance(value, TwoForms) else value


def add_local_form(
    name: str, function: Callable[..., object], given: Sequence[object], result: str, language: str
) -> str:
    """Return a filter's result with its form in a language. `given` is its value and arguments."""
    if name in ("money", "number") and len(given) == 1:  # else the admin has chosen a separator
        return TwoForms.of(result, format_amount(Decimal(result), language))
    if name == "date" and len(given) == 2:
        with suppress(ValueError):  # the filter passes on what is no date
            day = date.fromisoformat(str(function(given[0], "%Y-%m-%d")))
            pattern = with_local_names(str(given[1]), day, language)
            return TwoForms.of(result, function(given[0], pattern))
    if name in _KEEP_BOTH_FORMS and any(isinstance(each, TwoForms) for each in given):
        return TwoForms.of(result, function(*map(local_form, given)))
    return result

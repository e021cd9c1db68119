"""Reads the assistant editor's form."""

from starlette.datastructures import QueryParams

from deskhand.assistants.definition import AssistantFields
from deskhand.assistants.hours import DAYS
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.conversations.sentences import STANDARD
from deskhand.tools.slugs import BUILT_IN


def changes_in(form: QueryParams) -> JsonObject:
    """Return the changes in the form. An absent field keeps its value, and a blank one resets."""
    changes: JsonObject = {
        name: form[name].strip() for name in AssistantFields.model_fields if name in form
    }
    if key := form.get("model_key", "").strip():
        changes["model_key"] = key
    elif "forget_key" in form:
        changes["model_key"] = None
    sentences = {key: form.get(f"sentences.{key}", "").strip() for key in STANDARD}
    return changes | {
        "tool_ids": None if "all_tools" in form else form.getlist("tool"),
        "disabled_builtins": sorted(BUILT_IN - set(form.getlist("builtin"))),
        "opening_hours": _week(form) | _holidays(form),
        "sentences": {key: text for key, text in sentences.items() if text},
    }


def ids_in(form: QueryParams, name: str) -> set[int]:
    return {int(text) for text in form.getlist(name) if text.isdecimal() and len(text) < 20}


def _week(form: QueryParams) -> dict[str, str]:
    week = {day: form.get(f"opening_hours.{day}", "").strip() for day in DAYS}
    return week if any(week.values()) else {}


def _holidays(form: QueryParams) -> dict[str, str]:
    holidays: dict[str, str] = {}
    for name in (name for name in form if name.startswith("holiday.")):
        day, spans = form[name], form.get(name.replace("holiday", "holiday_hours", 1), "")
        if day in holidays:
            raise Invalid(f"{day} is listed twice.", field="opening_hours")
        if day:
            holidays[day] = spans
        elif spans.strip():
            raise Invalid("Choose a date for these hours.", field="opening_hours")
    return holidays

"""Writes the arguments of the server's built-in tools, and reads their JSON results."""

from textwrap import shorten
from typing import Any

from deskhand.keyless.phrases import Phrases
from deskhand.keyless.state import DialogueState, FinishedCall, json_or_text
from deskhand.keyless.words import humanize

KNOWLEDGE = "searchKnowledge"
PAST = "searchPreviousConversations"
IMAGE = "sendImage"
HANDOFF = "turnOffAiMode"
WITHDRAW = "withdrawRequest"  # never chosen: the server reads a plain withdrawal itself
BUILT_IN = (KNOWLEDGE, PAST, IMAGE, HANDOFF, WITHDRAW)

_MAX_QUOTE = 160
_MAX_MESSAGES = 4


def handoff_summary(state: DialogueState) -> str:
    quotes = ", ".join(f'"{_shorten(text)}"' for text in state.said[-_MAX_MESSAGES:])
    parts = [f"The customer wrote: {quotes}."]
    outcomes = dict.fromkeys(
        f"{_tool_label(call.tool)} ({result.outcome})"
        for call, result in state.finished
        if call.tool != HANDOFF
    )
    if outcomes:
        parts.append(f"Tools used: {', '.join(outcomes)}.")
    if (draft := state.draft) and draft.tool != HANDOFF:
        parts.append(f"Begun but not sent: {_tool_label(draft.tool)}.")
    return " ".join(parts)


def describe_result(finished: FinishedCall, phrases: Phrases) -> str:
    """Describe a sent image or earlier messages. Return "" if the tool found nothing."""
    data = _data(finished)
    if data.get("sent"):
        return phrases.image_sent.format(title=data["title"])
    if messages := _records(data, "messages"):
        speakers = {"customer": phrases.you}
        lines = (
            f"- {m['date']}, {speakers.get(m['author'], phrases.we)}: {_shorten(m['text'])}"
            for m in messages[-2 * _MAX_MESSAGES :]
        )
        return "\n".join((phrases.earlier, *lines))
    return ""


def passages(finished: FinishedCall) -> list[dict[str, Any]]:
    data = _data(finished)
    found = _records(data, "passages")
    return [each for each in found if not each.get("image")] or found


def _data(finished: FinishedCall) -> dict[str, Any]:
    data = json_or_text(finished[1].text.partition("\n")[0])  # a note follows a shortened result
    return data if isinstance(data, dict) else {}


def _records(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [each for each in data.get(key, ()) if isinstance(each, dict) and each.get("text")]


def _tool_label(tool: str) -> str:
    return humanize(tool.removeprefix("custom_"))


def _shorten(text: str) -> str:
    return shorten(text, _MAX_QUOTE, placeholder=" …")

"""What the built-in tools are told, and what the customer is told of their results."""

from textwrap import shorten
from typing import Any

from deskhand.keyless.history import Finished, Situation, as_data
from deskhand.keyless.phrases import Phrases
from deskhand.keyless.words import spoken

KNOWLEDGE = "searchKnowledge"
PAST = "searchPreviousConversations"
IMAGE = "sendImage"
HANDOFF = "turnOffAiMode"
WITHDRAW = "withdrawRequest"  # never chosen: the server reads a plain withdrawal itself
BUILT_IN = (KNOWLEDGE, PAST, IMAGE, HANDOFF, WITHDRAW)

_MAX_QUOTE = 160
_QUOTED = 4


def summary_for_staff(situation: Situation) -> str:
    quotes = ", ".join(f'"{_brief(text)}"' for text in situation.said[-_QUOTED:])
    parts = [f"The customer wrote: {quotes}."]
    outcomes = dict.fromkeys(
        f"{_named(call.tool)} ({result.outcome})"
        for call, result in situation.finished
        if call.tool != HANDOFF
    )
    if outcomes:
        parts.append(f"Tools used: {', '.join(outcomes)}.")
    if (draft := situation.draft) and draft.tool != HANDOFF:
        parts.append(f"Begun but not sent: {_named(draft.tool)}.")
    return " ".join(parts)


def finding(finished: Finished, say: Phrases) -> str:
    """Empty if the tool found nothing."""
    data = _data(finished)
    if data.get("sent"):
        return say.image_sent.format(title=data["title"])
    if messages := _records(data, "messages"):
        speakers = {"customer": say.you}
        lines = (
            f"- {m['date']}, {speakers.get(m['author'], say.we)}: {_brief(m['text'])}"
            for m in messages[-2 * _QUOTED :]
        )
        return "\n".join((say.earlier, *lines))
    return ""


def passages(finished: Finished) -> list[dict[str, Any]]:
    data = _data(finished)
    found = _records(data, "passages")
    return [each for each in found if not each.get("image")] or found


def _data(finished: Finished) -> dict[str, Any]:
    data = as_data(finished[1].text.partition("\n")[0])  # a note follows a shortened result
    return data if isinstance(data, dict) else {}


def _records(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [each for each in data.get(key, ()) if isinstance(each, dict) and each.get("text")]


def _named(tool: str) -> str:
    return spoken(tool.removeprefix("custom_"))


def _brief(text: str) -> str:
    return shorten(text, _MAX_QUOTE, placeholder=" …")

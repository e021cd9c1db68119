"""What the built-in tools are told, and what the customer is told of their results."""

import re
from textwrap import shorten
from typing import Any

from deskhand.llm.guided.history import Finished, Situation, as_data
from deskhand.llm.guided.phrases import Phrases
from deskhand.llm.guided.words import spoken, stems

KNOWLEDGE = "searchKnowledge"
PAST = "searchPreviousConversations"
IMAGE = "sendImage"
HANDOFF = "turnOffAiMode"
BUILT_IN = (KNOWLEDGE, PAST, IMAGE, HANDOFF)

# Not at "z. B." or "am 3. Mai".
_SENTENCE_START = re.compile(r"(?<=[\w)]{3}[.!?] )(?=[^\sa-zäöü])|(?<=\n)")
_MAX_EXCERPT = 400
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
    call, result = finished
    data = as_data(result.text.partition("\n")[0])  # a note follows a shortened result
    if not isinstance(data, dict) or isinstance(call.arguments, str):
        return ""
    if data.get("sent"):
        return say.image_sent.format(title=data["title"])
    if messages := _records(data, "messages"):
        speakers = {"customer": say.you}
        lines = (
            f"- {m['date']}, {speakers.get(m['author'], say.we)}: {_brief(m['text'])}"
            for m in messages[-2 * _QUOTED :]
        )
        return "\n".join((say.earlier, *lines))
    if passages := _records(data, "passages"):
        best = next((each for each in passages if not each.get("image")), passages[0])
        page = best.get("page") and say.page.format(number=best["page"])
        source = ", ".join(filter(None, (best.get("title"), page, best.get("url"))))
        text = _excerpt(best["text"], call.arguments["query"])
        return f"{text}\n{say.source.format(source=source)}"
    return ""


def _records(data: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [each for each in data.get(key, ()) if isinstance(each, dict) and each.get("text")]


def _excerpt(text: str, question: str) -> str:
    """From the sentence that shares most with the question, as many whole ones as fit."""
    if len(text) <= _MAX_EXCERPT:
        return text.strip()
    asked = stems(question)
    sentences = _SENTENCE_START.split(text)
    shared = [len(asked & stems(sentence)) for sentence in sentences]
    if not any(shared):  # found by its meaning, so any sentence may be the answer
        return text.strip()
    excerpt, *following = sentences[shared.index(max(shared)) :]
    for sentence in following:
        if len(excerpt) + len(sentence) > _MAX_EXCERPT:
            break
        excerpt += sentence
    return excerpt.strip()


def _named(tool: str) -> str:
    return spoken(tool.removeprefix("custom_"))


def _brief(text: str) -> str:
    return shorten(text, _MAX_QUOTE, placeholder=" …")

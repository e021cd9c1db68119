"""Warns of a tool that is valid, but probably not what its admin meant."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

from deskhand.language.localized import variants
from deskhand.tools.arguments.files import asks_for_file
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.definition import MAX_DESCRIPTION
from deskhand.tools.fields.mistakes import find_mistakes, is_reference

RECOMMENDED_TOOLS = 10
FAILING_WARNING = (
    "This tool's latest calls all failed, so it is paused briefly after each further failure. "
    "Look at its calls to find the cause."
)
_SAYS_WHEN = re.compile(
    r"\b(when(ever)?|if|once|after|before|in case|as soon as|asks?|asking|wants?|questions?"
    r"|use (it|this|this tool) (for|to)"
    r"|wenn|falls|sobald|sofern|nachdem|bevor|fragt|möchte|will wissen|\w*fragen (zu[mr]?|nach)"
    r"|bei \w*fragen)\b"
)
# "Checks if it is covered" says what the tool does, and not when to use it.
_SAYS_WHAT = re.compile(
    r"\b(checks?|tells?( you)?|shows?|says?|sees?|returns?|finds? out|verif(y|ies)|determines?)"
    r" (if|when)\b"
)
_ARGUMENT = re.compile(r"\{\{-?\s*arguments\.([\w-]+)")
_DUPLICATE_RATIO = 0.8


def tool_warnings(tool: ReadyTool, enabled_in_account: int) -> Iterator[str]:
    definition = tool.definition
    if enabled_in_account > RECOMMENDED_TOOLS:
        yield (
            f"This account has {enabled_in_account} enabled tools. With more than "
            f"{RECOMMENDED_TOOLS}, a model picks the right one less often."
        )
    if definition.missing_credentials:
        yield (
            "This tool stays switched off until it has its credentials. "
            "Fill them in, then enable it."
        )
    yield from correctness_warnings(tool)
    if definition.request_template and tool.compiled.body is None:
        yield "A GET request has no body, so request_template is ignored."
    if definition.receipt_template and not definition.writes:
        yield "This tool changes nothing, so its receipt is never sent."
    asks = definition.writes or definition.approval_in_force != "none"
    if definition.confirmation_template and not (asks or tool.policy.may_wait_for_staff):
        yield "Nobody is asked to approve this tool's calls, so its confirmation is never shown."
    body = tool.compiled.body
    if definition.body_format == "xml" and body:
        for name in sorted(definition.body_secrets.keys() - body.variables):
            yield f"The credential {name} is never sent, as the request template does not print it."
    if unsent := _unsent_parameters(tool):
        yield f"These parameters are never sent, as no template uses them: {', '.join(unsent)}."
    yield from _label_warnings(tool)


def _label_warnings(tool: ReadyTool) -> Iterator[str]:
    own = tool.definition
    paths = {*own.parameter_labels, *own.value_labels}
    names = tool.compiled.names
    if unknown := sorted(p for p in paths if p not in names and p.partition(".")[0] not in names):
        yield f"These labels are never shown, as there is no such parameter: {', '.join(unknown)}."
    texts = [own.label, own.confirmation_template, own.receipt_template]
    texts += own.parameter_labels.values()
    texts += (label for labels in own.value_labels.values() for label in labels.values())
    given = [set(text) for text in texts if isinstance(text, dict)]
    if given and (lacking := set.union(*given) - set.intersection(*given)):
        yield (
            "Some texts for customers lack a language that others have, so a message may come in "
            f"another language than the customer's: {', '.join(sorted(lacking))}."
        )


def correctness_warnings(tool: ReadyTool) -> Iterator[str]:
    """Yield warnings of a wrong request or text, to which the API may well answer with 200."""
    definition = tool.definition
    yield from (mistake.message for mistake in find_mistakes(definition))
    for name, binding in definition.bound.items():
        if isinstance(binding, dict) and is_reference(text := binding["constant"]):
            yield (
                f"{name} is sent as the fixed text “{text}”. A fixed value cannot read another "
                "tool's result or a template."
            )
    for name, part in tool.compiled.properties.items():
        if asks_for_file(part) and not (tool.compiled.files or definition.mcp):
            yield f"{name} is a file. Choose a multipart form as the format of the body."
    texts = [definition.response_template, definition.receipt_template]
    texts += [definition.confirmation_template, *(rule.message for rule in definition.rules)]
    templates = " ".join(source for text in texts for source in variants(text).values())
    for name in dict.fromkeys(_ARGUMENT.findall(templates)):
        if name not in (*tool.compiled.names, "size", "first"):
            yield f"A template prints nothing for arguments.{name}, as there is no such parameter."


def _unsent_parameters(tool: ReadyTool) -> list[str]:
    compiled = tool.compiled
    by_template = {"path", "body"} if compiled.body else {"path"}
    placed = {name for name, place in compiled.places.items() if place.location not in by_template}
    if compiled.body is None and tool.definition.send_arguments:
        placed |= set(compiled.names) - set(compiled.places)
    used = compiled.url.variables.union(compiled.body.variables if compiled.body else ())
    return [name for name in compiled.names if name not in used and name not in placed]


def description_tips(description: str, others: Mapping[str, str]) -> Iterator[str]:
    """Yield tips on an English or German description. `others` has other tools', by title."""
    words = _words(description)
    if not words:
        return
    if not _SAYS_WHEN.search(_SAYS_WHAT.sub("", " ".join(words))):
        yield "Say when to use this tool, as in: Use it when a customer asks about their warranty."
    for title, other in others.items():
        if SequenceMatcher(None, words, _words(other)).ratio() >= _DUPLICATE_RATIO:
            yield f"This is nearly the description of “{title}”. Say what sets the two apart."


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text[:MAX_DESCRIPTION].lower())

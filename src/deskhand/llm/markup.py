"""Recognises what a model writes for its server and not for the reader: reasoning, and calls.

A server normally takes both out of the text. One that has no parser for its model leaves them in.
"""

import re

_NAMES = r"(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad)"
_STARTS = (
    rf"<{_NAMES}(?: [^<>]{{0,80}})?>",
    r"\[THINK\]",  # Magistral
    r"◁think▷",  # Kimi
    r"<\|channel\|?>(?:analysis|thought)",  # gpt-oss and Gemma
    r"<\|(?:begin_of_thought|START_THINKING)\|>",
)
_ENDS = (
    rf"</{_NAMES}>",
    r"\[/THINK\]",
    r"◁/think▷",
    r"<\|channel\|>final<\|message\|>|<channel\|>|assistantfinal",
    r"<\|(?:end_of_thought|END_THINKING)\|>",
)
_REASONING_TAG = re.compile(  # one after a backtick is only mentioned
    f"(?<!`)(?:(?P<start>{'|'.join(_STARTS)})|{'|'.join(_ENDS)})", re.IGNORECASE
)
_SIGN = re.compile("[<\\[◁`]")
_CALL = re.compile(
    r"</?(?:\w+:)?(?:tool_calls?|tool_use|tool_code|toolcall|function_calls?)\b"
    r"|<(?:function|invoke)(?:=| name=)"
    r"|<[|｜](?:tool|python_tag|DSML|START_ACTION|channel\|>commentary)"
    r"|\[TOOL_(?:CALLS|REQUEST)\]|```tool_",
    re.IGNORECASE,
)


def strip_reasoning(text: str) -> str:
    """Return a text without its reasoning, which may lack the tag at either end."""
    if not _may_have_markup(text):
        return text.lstrip()
    kept, position, is_inside = "", 0, False
    for tag in _REASONING_TAG.finditer(text):
        if not is_inside:
            # Where the prompt holds the opening tag, all before the closing one is reasoning.
            kept = kept + text[position : tag.start()] if tag["start"] else ""
        position, is_inside = tag.end(), bool(tag["start"])
    return (kept if is_inside else kept + text[position:]).lstrip()


def opens_with_reasoning(text: str) -> bool:
    """Return whether a text starts with reasoning that no opening tag announces."""
    first = _REASONING_TAG.search(text) if _may_have_markup(text) else None
    return first is not None and not first["start"]


def has_call_markup(text: str) -> bool:
    return _may_have_markup(text) and bool(_CALL.search(text))


def _may_have_markup(text: str) -> bool:
    """Rule out most texts, far more quickly than the patterns can. Every piece of a reply asks."""
    return bool(_SIGN.search(text)) or "assistantfinal" in text.lower()

"""Questions and answers, put together by code: a small model misreads results."""

from collections.abc import Sequence

from deskhand.keyless.draft import Draft
from deskhand.keyless.foreign import introduced
from deskhand.keyless.glossary import concepts, translated
from deskhand.keyless.history import as_data
from deskhand.keyless.parameters import Kind, Parameter
from deskhand.keyless.phrases import Phrases
from deskhand.keyless.rendering import readable
from deskhand.keyless.words import find_codes, spoken
from deskhand.llm.interface import CallResult, Rejection
from deskhand.llm.language import guess_language

_OUR_FAULT = (401, 403, 407)  # about the business's credentials, not about the customer
_MAX_PLAIN_ERROR = 300


def question(wanted: Parameter, among: Sequence[Parameter], draft: Draft, say: Phrases) -> str:
    kind, label = wanted.kind, _label(wanted, say.language)
    if kind is Kind.MOMENT and wanted.name in draft.days:
        return say.ask_clock
    if kind is Kind.MOMENT and wanted.name in draft.clocks:
        return say.ask_day
    usual = {
        Kind.MOMENT: say.ask_moment,
        Kind.CLOCK: say.ask_clock,
        Kind.PHONE: say.ask_phone,
        Kind.EMAIL: say.ask_email,
    }
    if spoken(wanted.name) in ("date", "day", "datum") and kind is Kind.DAY:
        return say.ask_day
    if kind is Kind.NAME and spoken(wanted.name) in ("name", "full name", "customer name"):
        return say.ask_name
    if kind in usual and sum(parameter.kind is kind for parameter in among) == 1:
        return usual[kind]
    if kind is Kind.DAY:
        return say.ask_date.format(label=label)
    options = (say.yes, say.no) if kind is Kind.YES_NO else wanted.options
    if options:
        label += f" ({', '.join(str(option).replace('_', ' ') for option in options)})"
    return say.ask.format(label=label)


def _label(wanted: Parameter, language: str) -> str:
    """The description, unless it is in the other language and the name will do."""
    name = translated(wanted.name, language)
    written_in = guess_language([wanted.label], _language_of_name(wanted.name) or language)
    if written_in == language:
        # "Printed on the back" does not say what is wanted.
        says_what = concepts(wanted.name) & concepts(wanted.label) or wanted.kind is not Kind.CODE
        return wanted.label if says_what else f"{name or spoken(wanted.name)} ({wanted.label})"
    if language == "en" and translated(wanted.name, "de"):
        name = spoken(wanted.name)
    examples = ", ".join(code for code in find_codes(wanted.label) if not code.isalpha())
    return (name or spoken(wanted.name)) + (f" ({examples})" if examples else "")


def _language_of_name(name: str) -> str | None:
    return "en" if translated(name, "de") else "de" if translated(name, "en") else None


def report(result: CallResult, say: Phrases, *, writes: bool) -> str:
    match result.outcome:
        case "ok":
            return _success(result, say, writes)
        case "invalid":
            return say.invalid
        case "refused":
            return say.refused
        case "unknown":
            return say.unknown
    return _failure(result.rejection, say)


def _success(result: CallResult, say: Phrases, writes: bool) -> str:
    if result.prose and result.text.strip():
        return introduced(result.text, say)
    details = readable(as_data(result.text), say)
    if writes:
        return f"{say.done}\n{details}".strip()
    return f"{say.found}\n{details}" if details else say.found_nothing


def _failure(rejection: Rejection | None, say: Phrases) -> str:
    if rejection is None or rejection.status in _OUR_FAULT:
        return say.failed
    opening = say.not_found if rejection.status == 404 else say.failed
    body = as_data(rejection.reason.strip())
    if isinstance(body, str) and (len(body) > _MAX_PLAIN_ERROR or body.startswith("<")):
        return opening  # a web server's error page
    details = readable(body, say)
    separator = "\n" if details.startswith("- ") else " "
    return f"{opening}{separator}{details}".strip()

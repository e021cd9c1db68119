"""The four verdicts of a check, and the texts of the refusals that the model and staff get."""

import re
from dataclasses import dataclass, replace
from typing import get_args

from deskhand.actions.ledger import Action
from deskhand.conversations.entries import Outcome, ProofMethod, ToolResult
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.http.response_text import status_line
from deskhand.tools.interface import Result, Tool
from deskhand.tools.rules.lookups import has_found_nothing
from deskhand.tools.rules.ruling import RuleBroken, Ruling
from deskhand.tools.traces import WaitsFor

_QUOTED_NAME = re.compile(r"(?<!\w)'([^'\n]+)'")
# A call that waits has the outcome `refused`. `waits_for` tells it from a real refusal by the start
# of its stored text, so never change the first characters of these texts.
_STABLE_PREFIX = 30
_WAITING: dict[WaitsFor, str] = {
    "customer": "Not sent yet: the server is asking the customer to confirm, and makes the call "
    "itself if they do. If they want anything changed, call again with the new values. "
    "If they decline, just tell them that this is fine.",
    "staff": "Not sent yet: staff have to approve it. The server has told the customer, and makes "
    "the call itself if they approve. If the customer takes it back, call withdrawRequest.",
    "email_code": "Not sent yet: the customer has to prove who they are. The server is offering "
    "them a code by e-mail, and checks it itself.",
    "shared_contact": "Not sent yet: the server needs the customer's phone number as proof. It is "
    "offering them a button that shares it, and makes the call itself if they press that.",
}


@dataclass(frozen=True)
class Allow:
    """Go on to the next check."""


@dataclass(frozen=True)
class Refuse:
    """Send nothing, and tell the model why."""

    text: str
    outcome: Outcome = "refused"
    # The reason in words for staff. With one, a request that they approve stays in their queue.
    for_staff: str | None = None
    # None makes the refusal final. A tuple, even an empty one, lets the model call again, with
    # other values for these parameters. The customer is then told only if it does not.
    faulty: tuple[str, ...] | None = None
    action: Action | None = None  # the write in doubt that stands in the way
    rule: RuleBroken | None = None  # the business's rule that it breaks

    @property
    def result(self) -> Result:
        return Result(self.outcome, self.text)


@dataclass(frozen=True)
class Wait:
    """Send nothing until a person has answered. The call then passes the checks again."""

    on: WaitsFor
    repeats: int | None = None  # the action that has done the same before
    consented: bool = False  # the customer has said yes, and staff come next
    changed: bool = False  # they have said yes, but to other details

    @property
    def is_for_proof(self) -> bool:
        return self.on in get_args(ProofMethod)

    @property
    def result(self) -> Result:
        return Result("refused", _WAITING[self.on])


@dataclass(frozen=True)
class Replay:
    """Send nothing, and give the result of an earlier attempt at the same action."""

    result: Result
    action: Action


Verdict = Allow | Refuse | Wait | Replay

ALLOW = Allow()
INTERRUPTED = Result(
    "unknown",
    "The server stopped while this was being sent, so it is not known whether it took effect. "
    "Do not send it again. Tell the customer that a colleague has to check.",
)
UNKNOWN_ELSEWHERE = Result(
    "unknown",
    "The customer asked for the same in another conversation, and it is not known whether that "
    "took effect. Do not send it again.",
)
RESTORED = Result(
    "unknown",
    "The server was restored from a backup, so it is not known whether this took effect. "
    "Do not send it again. A colleague has to check.",
)
UNCHECKED_SINCE_RESTORE = Refuse(
    "Not sent: it is not known whether a request in another conversation of this customer took "
    "effect. A colleague has to check that first. Tell the customer so.",
    for_staff="Another conversation of this customer has waited for you since a backup was "
    "restored. Deal with that one first.",
)
TAKEN_OVER = Refuse("Not sent: staff took over or closed the conversation.")
READ_ONLY = Refuse(
    "Not sent: the reply is only a draft, for which nothing is carried out, sent or asked. Your "
    "colleague is told of this call. Do not call again, and do not write that it is done."
)
EARLIER_CALL_WAITS = Refuse(
    "Not sent: an earlier call waits for an answer. Call again after that one.", faulty=()
)
SETTLED_MEANWHILE = Refuse(
    "Not sent: staff have just settled the earlier call. Call again if this is still needed.",
    faulty=(),
)
DIFFERS_FROM_APPROVED = Refuse(
    "Not sent: the request would differ from the one that was approved. Call again."
)
TOOL_REPLACED = Refuse("Not sent: the tool was deleted, and this name is now another tool's.")
DONE_MEANWHILE = Refuse(
    "Not sent: the same was done for this customer while this request waited.",
    for_staff="The same was done for this customer while this request waited.",
)
OVERLAPS = Refuse(
    "Not sent: another request about the same is still under way. It can be tried again shortly.",
    "failed",
    for_staff="Another request about the same is still under way. Try again in a minute.",
)
CHANGED_AFTER_TAKEOVER = Refuse(
    "Not sent: the details have changed, and the customer cannot be asked while staff answer.",
)
CAP_REACHED = Refuse(
    "Not sent: this tool was used too often in this conversation. Offer a person.",
    for_staff="This tool has reached its limit of calls in this conversation for today.",
)
PAUSED = Refuse(
    "The service keeps failing, so nothing was sent. It can be tried again in a minute.",
    "failed",
    for_staff="This tool keeps failing and is paused. Try again in a minute.",
)
UNPROVEN = Refuse(
    "Not sent: this needs proof of who the customer is, and what they say is no proof. "
    "They can sign in on the website, or ask for a person.",
    for_staff="This tool needs a customer who has proven who they are.",
)
_NOT_FOUND = "Not sent: nothing was found for these values. Ask the customer if one is mistyped."
_NO_MESSAGE = "The business's rules do not allow this."
TOOL_UNAVAILABLE = "This tool is switched off, or the assistant no longer has it."
NO_LONGER_VALID = "The tool was edited, and no longer takes these values."
CUSTOMER_WROTE = "The customer has written again. Read that before you decide."


def waits_for(result: ToolResult) -> WaitsFor | None:
    """Return for whom a call waits, as its stored result says."""
    starts = (on for on, text in _WAITING.items() if result.text.startswith(text[:_STABLE_PREFIX]))
    return next(starts, None) if result.outcome == "refused" else None


def faulty_parameters(result: ToolResult) -> tuple[str, ...]:
    """Return the parameters that an invalid call's stored result names, always in single quotes."""
    return tuple(_QUOTED_NAME.findall(result.text)) if result.outcome == "invalid" else ()


def found_nothing(result: ToolResult) -> bool:
    """Return whether a stored result says that a lookup found nothing."""
    return result.outcome == "refused" and result.text.startswith(_NOT_FOUND[:_STABLE_PREFIX])


def no_such_tool(offered: list[str]) -> Refuse:
    text = f"There is no such tool. These exist: {', '.join(offered) or 'none'}."
    return Refuse(text, "invalid", for_staff=TOOL_UNAVAILABLE)


def not_grounded(names: list[str]) -> Refuse:
    listed = ", ".join(f"'{name}'" for name in names)
    return Refuse(
        f"Not sent: neither the customer nor a result gave this value for {listed}. "
        "Ask the customer for it, and use it exactly as they write it.",
        "invalid",
        faulty=tuple(names),
    )


def against_rules(ruling: Ruling, suppliers: list[str], opening: str = "Not sent") -> Refuse:
    """Word a ruling's objection. The model learns nothing of what a lookup holds."""
    objection = ruling.objection
    assert objection
    rule = objection if isinstance(objection, RuleBroken) else None
    if (name := ruling.missing_variable) and (suppliers or not rule):
        cause = rule.message if rule and rule.message else f"the server does not know {name} yet."
        advice = f"Call {' or '.join(suppliers)} first." if suppliers else "Offer a person."
        return Refuse(f"{opening}: {cause} {advice}", faulty=(), rule=rule)
    if rule:
        return Refuse(f"{opening}: {rule.message or _NO_MESSAGE}", rule=rule)
    if ruling.missing_proof:
        return UNPROVEN
    if objection.lacks_argument:
        parameter = str(objection.missing[1])
        text = f"{opening}: the business's rules need a value for '{parameter}'."
        return Refuse(text, faulty=(parameter,))
    unchecked = f"{opening}: the server could not check the business's rules. Offer a person."
    for_staff = f"Its rules could not be judged: {objection.message}"
    return Refuse(_NOT_FOUND if ruling.found_nothing else unchecked, for_staff=for_staff)


def withhold(
    tool: Tool | ReadyTool, result: Result, ruling: Ruling, suppliers: list[str]
) -> Result:
    """Keep from the model a response that breaks a rule, or that no rule could be judged on."""
    if ruling.objection and not tool.spec.writes:
        refusal = against_rules(ruling, suppliers, "The result is withheld")
        return Result("refused", refusal.text, attempts=result.attempts)
    if result.rejected and any(rule.is_on_response for rule in tool.policy.rules.rules):
        # An error's body can hold as much of another person's order as a success.
        text = "The service said no." if result.error_in_body else status_line(result.status or 0)
        if has_found_nothing(result) and result.status != 404:
            text += "\nNothing was found for these values."
        return replace(result, text=text)
    return result


def overtaken(parameters: tuple[str, ...]) -> Refuse:
    text = "Not sent: the customer has written again. Call again if it is still wanted."
    return Refuse(text, for_staff=CUSTOMER_WROTE, faulty=parameters)


def blocked_by(action: Action) -> Refuse:
    return Refuse(
        "Not sent: it is not known whether an earlier call of this tool took effect. "
        "A colleague has to settle that first. Tell the customer so.",
        for_staff="It is not known whether an earlier call of this tool took effect. "
        "Settle that one first.",
        action=action,
    )

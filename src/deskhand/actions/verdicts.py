"""What a check can say of a call, and the words that the model gets for it."""

from dataclasses import dataclass
from typing import Literal

from deskhand.conversations.entries import Decider, Outcome
from deskhand.llm.interface import ASKING_THE_CUSTOMER
from deskhand.tools.interface import Result

_WAITING = {
    "customer": f"Not sent yet: {ASKING_THE_CUSTOMER}, and makes the call itself if they do. "
    "If they want anything changed, call again with the new values.",
    "staff": "Not sent yet: staff have to approve it. The server has told the customer, and makes "
    "the call itself if they approve.",
    "email_code": "Not sent yet: the customer has to prove who they are. The server is offering "
    "them a code by e-mail, and checks it itself.",
}


@dataclass(frozen=True)
class Allow:
    """Go on to the next check."""


@dataclass(frozen=True)
class Refuse:
    """Send nothing, and tell the model why."""

    text: str
    outcome: Outcome = "refused"

    @property
    def result(self) -> Result:
        return Result(self.outcome, self.text)


@dataclass(frozen=True)
class Wait:
    """Send nothing until a person has answered. The call then passes the checks again."""

    on: Decider | Literal["email_code"]
    again: bool = False  # the same was done before

    @property
    def result(self) -> Result:
        return Result("refused", _WAITING[self.on])


@dataclass(frozen=True)
class Replay:
    """Send nothing, and give the result of an earlier attempt at the same action."""

    result: Result


Verdict = Allow | Refuse | Wait | Replay

ALLOW = Allow()
INTERRUPTED = Result(
    "unknown",
    "The server stopped while this was being sent, so it is not known whether it took effect. "
    "Do not send it again. Tell the customer that a colleague has to check.",
)
STILL_UNKNOWN = (
    "This attempt failed, and it is still not known whether the earlier one took effect."
)
NOT_OURS = Refuse("Not sent: staff took over or closed the conversation.")
BEHIND_ANOTHER = Refuse("Not sent: an earlier call waits for an answer. Call again after that one.")
OVERTAKEN = Refuse("Not sent: the customer has written again. Call again if it is still wanted.")
SETTLED_MEANWHILE = Refuse(
    "Not sent: staff have just settled the earlier call. Call again if this is still needed.",
)
EDITED = Refuse("Not sent: the tool was changed after this was approved. Call again.")
BLOCKED = Refuse(
    "Not sent: it is not known whether an earlier call of this tool took effect. "
    "A colleague has to settle that first. Tell the customer so.",
)
CAPPED = Refuse("Not sent: this tool was used too often in this conversation. Offer a person.")
PAUSED = Refuse(
    "The service keeps failing, so nothing was sent. It can be tried again in a minute.", "failed"
)
UNPROVEN = Refuse(
    "Not sent: this needs proof of who the customer is, and what they say is no proof. "
    "They can sign in on the website, or ask for a person.",
)


def not_grounded(names: list[str]) -> Refuse:
    listed = ", ".join(f"'{name}'" for name in names)
    return Refuse(
        f"Not sent: neither the customer nor a result gave this value for {listed}. "
        "Ask the customer for it, and use it exactly as they write it.",
        "invalid",
    )

"""Shows one turn: each call and its outcome as they happen, and the reply as it is written."""

import json
from typing import Self

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from deskhand.cli.output import inert, stdout
from deskhand.conversations.entries import (
    ApprovalChange,
    Body,
    Entry,
    Message,
    Note,
    Settlement,
    ToolCall,
    ToolResult,
    Verification,
)
from deskhand.conversations.feed import Delta, Discard, Event

_MAX_RESULT_SHOWN = 300
_OUTCOME_STYLES = {"ok": "green", "failed": "red", "unknown": "red"}
_RESOLUTIONS = {"done": "it was done", "not_done": "it was not done", "resend": "send it again"}
_VERIFICATION_STEPS = {
    "offered": "A code by e-mail is offered",
    "sent": "A code was sent to {email}",
    "expired": "The code for {email} has expired",
    "proven": "{email} is proven",
}


class Transcript:
    """Prints one turn: each call and its outcome, and the reply as it is written.

    A draft may be retracted, so it appears only on a terminal, where it can be erased.
    """

    def __init__(self, assistant_name: str, after: int, public_url: str) -> None:
        self._public_url = public_url
        self.seen = after
        self.broke_down = False
        self._name = assistant_name
        self._draft = ""
        self._tools: dict[str, str] = {}
        self._spinner = Spinner("dots", style="dim")
        self._live = Live(self._spinner, console=stdout, transient=True, refresh_per_second=10)

    def __enter__(self) -> Self:
        if stdout.is_interactive:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, event: Event) -> None:
        match event:
            case Delta(text):
                self._set_draft(self._draft + text)
            case Discard():
                self._set_draft("")
            case Entry(seq=seq, body=body):
                self.seen = seq
                if isinstance(body, Message):
                    self._set_draft("")
                if isinstance(body, Note) and body.alarming:
                    self.broke_down = True
                if line := self._line(body):
                    stdout.print(line)

    def _set_draft(self, text: str) -> None:
        self._draft = text
        draft = spoken(self._name, text)
        draft.no_wrap, draft.overflow = False, "fold"
        self._live.update(draft if text else self._spinner)

    def _line(self, body: Body) -> Text | None:
        match body:
            case Message(author=author, text=text, attachments=attachments):
                links = (each.served_from(self._public_url).url for each in attachments)
                text = " ".join(filter(None, (text, *links)))
                others = {"staff": "Staff", "customer": "You"}
                return spoken("Notice" if body.notice else others.get(author, self._name), text)
            case ToolCall():
                self._tools[body.call_id] = body.tool
                arguments = body.unreadable or json.dumps(body.arguments, ensure_ascii=False)
                return inert(f"  → {body.tool} ", "cyan") + inert(_one_line(arguments), "dim")
            case ToolResult():
                head = f"  ← {self._tools.get(body.call_id, body.call_id)} {body.outcome}: "
                text = _one_line(body.text)
                if len(text) > _MAX_RESULT_SHOWN:
                    text = f"{text[:_MAX_RESULT_SHOWN]}…"
                return inert(head, _OUTCOME_STYLES.get(body.outcome, "yellow")) + inert(text, "dim")
            case Note(text=text):
                return inert(f"  Note for staff: {_one_line(text)}", "yellow")
            case ApprovalChange(status="pending", by="customer"):
                return None  # the question follows
            case ApprovalChange(status="pending", summary=summary):
                request = "; ".join(summary.splitlines())
                return inert(f"  Waiting for staff to approve: {request}", "yellow")
            case ApprovalChange(status=status, tool=tool, sender=sender):
                by = f" by {sender}" if sender else ""
                return inert(f"  {tool}: {status}{by}", "green" if status == "approved" else "dim")
            case Settlement(tool=tool, resolution=resolution, sender=sender):
                return inert(f"  {sender} settled {tool}: {_RESOLUTIONS[resolution]}", "dim")
            case Verification(status=step, email=email):
                return inert(f"  {_VERIFICATION_STEPS[step].format(email=email)}", "dim")
        return None


def spoken(speaker: str, text: str) -> Text:
    return inert(f"{speaker}: ", "bold") + inert(text)


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())

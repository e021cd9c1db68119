"""A conversation in the terminal. Its turns are taken here, so it needs no server."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import aclosing
from typing import Self

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from deskhand.assistants.store import Assistant
from deskhand.assistants.turn import take_turn
from deskhand.base.errors import CallerError
from deskhand.base.logs import configure_logging
from deskhand.base.settings import Settings
from deskhand.base.validation import validated
from deskhand.cli import terminal
from deskhand.cli.model_progress import prepare_with_progress, warn_if_embedded
from deskhand.cli.terminal import echo_error, echo_note, safe_text, stdout
from deskhand.conversations import feed, log, store
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.entries import (
    ApprovalChange,
    Entry,
    EntryBody,
    Message,
    Note,
    Settlement,
    ToolCall,
    ToolResult,
    Verification,
)
from deskhand.conversations.feed import Delta, Discard, FeedEvent
from deskhand.conversations.messages import NewMessage, post_message
from deskhand.conversations.ownership import ConversationChange, apply_change
from deskhand.llm.local.model import LocalModel
from deskhand.services import Services

_MAX_RESULT_SHOWN = 300
_OUTCOME_STYLES = {"ok": "green", "failed": "red", "unknown": "red"}
_RESOLUTIONS = {"done": "it was done", "not_done": "it was not done", "resend": "send it again"}
_VERIFICATION_STEPS = {
    "offered": "A code by e-mail is offered",
    "sent": "A code was sent to {email}",
    "expired": "The code for {email} has expired",
    "proven": "{email} is proven",
}


class TerminalChat:
    def __init__(self, app: Services, conversation_id: int, assistant_name: str) -> None:
        self._app = app
        self._id = conversation_id
        self._name = assistant_name
        self.all_answered = True
        self.begun = False

    @classmethod
    async def begin(cls, app: Services, assistant: Assistant) -> Self:
        model = app.models.get(assistant.model_choice)
        if isinstance(model, LocalModel):
            warn_if_embedded(model)
            await prepare_with_progress(model)
        conversation = await app.db.write(
            store.create_conversation, assistant.account_id, assistant.id, NewContact(), "terminal"
        )
        return cls(app, conversation.id, assistant.definition.name)

    async def ask(self, messages: Sequence[NewMessage]) -> None:
        for message in messages:
            stdout.print(speaker_line("You", message.text))
            await self._send(message)

    async def converse(self) -> None:
        """Send each line of stdin as a message, until its end."""
        typed = terminal.is_terminal() and stdout.is_terminal
        while True:
            if typed:
                stdout.print(speaker_line("\nYou", ""), end="")
            if (line := await terminal.read_line()) is None:
                break
            if not line.strip():
                continue
            try:
                message = validated(NewMessage, {"text": line})
            except CallerError as error:
                echo_error(error.message)
                self.all_answered = False
                continue
            await (self._send(message) if typed else self.ask([message]))
        if typed:
            stdout.print()

    async def _send(self, message: NewMessage) -> None:
        db, self.begun = self._app.db, True
        await self._return_to_assistant()  # staff may have stepped in through the API
        seq = await db.write(post_message, self._id, message)
        with Transcript(self._name, seq, self._app.public_url) as transcript:
            watching = asyncio.create_task(self._watch(transcript))
            try:
                await take_turn(self._app, self._id)
            finally:
                watching.cancel()
                await asyncio.wait([watching])
            while unseen := await db.read(log.read, self._id, transcript.seen):
                for entry in unseen:
                    transcript.show(entry)
        if await self._return_to_assistant() and transcript.broke_down:
            self.all_answered = False

    async def _watch(self, transcript: "Transcript") -> None:
        async with aclosing(feed.follow(self._app.db, self._id, transcript.seen)) as events:
            async for event in events:
                transcript.show(event)

    async def _return_to_assistant(self) -> bool:
        """Give the conversation back if staff have it. Return whether they had."""
        if (await self._app.db.read(store.load, self._id)).owner == "assistant":
            return False
        await self._app.db.write(apply_change, self._id, ConversationChange(owner="assistant"))
        echo_note("The conversation went to staff. It is given back, so that you can go on.")
        return True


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

    def show(self, event: FeedEvent) -> None:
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
        draft = speaker_line(self._name, text)
        draft.no_wrap, draft.overflow = False, "fold"
        self._live.update(draft if text else self._spinner)

    def _line(self, body: EntryBody) -> Text | None:
        match body:
            case Message(author=author, text=text, attachments=attachments):
                links = (each.served_from(self._public_url).url for each in attachments)
                text = " ".join(filter(None, (text, *links)))
                others = {"staff": "Staff", "customer": "You"}
                return speaker_line(
                    "Notice" if body.notice else others.get(author, self._name), text
                )
            case ToolCall():
                self._tools[body.call_id] = body.tool
                arguments = body.unreadable or json.dumps(body.arguments, ensure_ascii=False)
                return safe_text(f"  → {body.tool} ", "cyan") + safe_text(
                    _one_line(arguments), "dim"
                )
            case ToolResult():
                head = f"  ← {self._tools.get(body.call_id, body.call_id)} {body.outcome}: "
                text = _one_line(body.text)
                if len(text) > _MAX_RESULT_SHOWN:
                    text = f"{text[:_MAX_RESULT_SHOWN]}…"
                return safe_text(head, _OUTCOME_STYLES.get(body.outcome, "yellow")) + safe_text(
                    text, "dim"
                )
            case Note(text=text):
                return safe_text(f"  Note for staff: {_one_line(text)}", "yellow")
            case ApprovalChange(status="pending", by="customer"):
                return None  # the question follows
            case ApprovalChange(status="pending", summary=summary):
                request = "; ".join(summary.splitlines())
                return safe_text(f"  Waiting for staff to approve: {request}", "yellow")
            case ApprovalChange(status=status, tool=tool, also=also, sender=sender):
                tools, by = ", ".join((tool, *also)), f" by {sender}" if sender else ""
                return safe_text(
                    f"  {tools}: {status}{by}", "green" if status == "approved" else "dim"
                )
            case Settlement(tool=tool, resolution=resolution, sender=sender):
                return safe_text(f"  {sender} settled {tool}: {_RESOLUTIONS[resolution]}", "dim")
            case Verification(status=step, email=email):
                return safe_text(f"  {_VERIFICATION_STEPS[step].format(email=email)}", "dim")
        return None


def speaker_line(speaker: str, text: str) -> Text:
    return safe_text(f"{speaker}: ", "bold") + safe_text(text)


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def configure_quiet_log(settings: Settings) -> None:
    """Log only errors, unless a level was set. The transcript already tells the rest."""
    configure_logging(settings.log_level if "log_level" in settings.model_fields_set else "error")


def validate_questions(texts: Sequence[str]) -> list[NewMessage]:
    return [validated(NewMessage, {"text": text}, field="--ask") for text in texts]

"""A conversation in the terminal. Its turns are taken here, so it needs no server."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from typing import Self

from deskhand.assistants.store import Assistant
from deskhand.assistants.turn import take_turn
from deskhand.base.errors import CallerError, Invalid
from deskhand.base.fields import validated
from deskhand.base.logs import configure_logging
from deskhand.base.settings import Settings
from deskhand.cli import keyboard
from deskhand.cli.output import complain, remark, stdout
from deskhand.cli.preparing import prepare_visibly, warn_if_embedded
from deskhand.cli.transcript import Transcript, spoken
from deskhand.conversations import feed, log, store
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.messages import NewMessage, post_message
from deskhand.conversations.ownership import ConversationChange, apply_change
from deskhand.llm.local.model import LocalModel
from deskhand.services import Services


def quieten_log(settings: Settings) -> None:
    """Log only errors, unless a level was set. The transcript already tells the rest."""
    configure_logging(settings.log_level if "log_level" in settings.model_fields_set else "error")


def checked_questions(texts: Sequence[str]) -> list[NewMessage]:
    try:
        return [validated(NewMessage, {"text": text}) for text in texts]
    except CallerError as error:
        raise Invalid(error.message, field="--ask") from None


class Dialogue:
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
            await prepare_visibly(model)
        conversation = await app.db.write(
            store.create_conversation, assistant.account_id, assistant.id, NewContact(), "terminal"
        )
        return cls(app, conversation.id, assistant.definition.name)

    async def ask(self, messages: Sequence[NewMessage]) -> None:
        for message in messages:
            stdout.print(spoken("You", message.text))
            await self._send(message)

    async def converse(self) -> None:
        """Send each line of stdin as a message, until its end."""
        typed = keyboard.is_terminal() and stdout.is_terminal
        while True:
            if typed:
                stdout.print(spoken("\nYou", ""), end="")
            if (line := await keyboard.read_line()) is None:
                break
            if not line.strip():
                continue
            try:
                message = validated(NewMessage, {"text": line})
            except CallerError as error:
                complain(error.message)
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

    async def _watch(self, transcript: Transcript) -> None:
        async with aclosing(feed.follow(self._app.db, self._id, transcript.seen)) as events:
            async for event in events:
                transcript.show(event)

    async def _return_to_assistant(self) -> bool:
        """Give the conversation back if staff have it. Return whether they had."""
        if (await self._app.db.read(store.load, self._id)).owner == "assistant":
            return False
        await self._app.db.write(apply_change, self._id, ConversationChange(owner="assistant"))
        remark("The conversation went to staff. It is given back, so that you can go on.")
        return True

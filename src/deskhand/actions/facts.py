"""What the checks know about a call.

`gather` does the slow work before the transaction, where no other customer waits for it. `Facts`
adds the stored state, which is read inside the transaction and only if a check asks for it.
"""

import asyncio
from dataclasses import dataclass, field
from functools import cached_property

import sqlalchemy as sa

from deskhand.actions import approvals, ledger, triggers
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import ValidCall
from deskhand.actions.grounding import ungrounded
from deskhand.actions.ledger import Action
from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.tools.safety import bound_value


@dataclass(frozen=True)
class Gathered:
    can_mail: bool = False
    ungrounded: list[str] = field(default_factory=list)  # parameters whose value nobody gave
    supplied: JsonObject = field(default_factory=dict)  # a trigger's arguments


async def gather(db: Database, call: ValidCall, can_mail: bool) -> Gathered:
    """Collect the facts that take I/O or time. It runs afresh for a call that has waited."""
    if call.origin == "trigger":
        return Gathered(supplied=await db.read(triggers.arguments_for, call))
    names = call.policy.safety.grounded if call.origin == "model" else []
    if names:
        conversation = await db.read(store.load, call.conversation_id)
        entries = await db.read(log.recent, conversation)
        names = await asyncio.to_thread(ungrounded, names, call.arguments, entries)
    return Gathered(can_mail, names)


@dataclass(frozen=True)
class Facts:
    """Valid for one transaction. For a write, that holds the conversation's lock."""

    conn: sa.Connection
    conversation: Conversation
    call: ValidCall
    gathered: Gathered

    @cached_property
    def approval(self) -> Approval | None:
        id = self.call.entry.approval_id
        return approvals.load(self.conn, id) if id else None

    @cached_property
    def bound(self) -> JsonObject:
        """The values that the server fills in. None stands for one that is not proven."""
        sources = self.call.policy.safety.bound
        return {name: bound_value(source, self.conversation) for name, source in sources.items()}

    @cached_property
    def arguments(self) -> JsonObject:
        """All that the backend would get."""
        if self.approval:
            return self.approval.arguments
        return self.call.arguments | self.gathered.supplied | self.bound

    @cached_property
    def identical(self) -> Action | None:
        """The latest action that is the same as this write."""
        if action_id := self.call.entry.action_id:
            return ledger.load(self.conn, action_id)
        if not self.call.spec.writes or self.call.origin == "trigger":
            return None
        return ledger.latest_identical_write(self.conn, self.call, self.arguments)

    @property
    def retries_unknown(self) -> bool:
        """Whether this repeats a write in doubt whose backend will recognise the key."""
        action = self.identical
        idempotent = self.call.policy.safety.idempotent
        return bool(action and action.unsettled and idempotent and not action.resolution)

"""What the checks know about a call.

`gather` does the slow work before the transaction, where no other customer waits for it. `Facts`
adds the stored state, which is read inside the transaction and only if a check asks for it.
"""

import asyncio
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property

import sqlalchemy as sa

from deskhand.actions import approvals, ledger, triggers
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import ValidCall
from deskhand.actions.grounding import ungrounded
from deskhand.actions.ledger import Action
from deskhand.actions.similarity import fingerprint
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation

KEY_LIFETIME = timedelta(hours=24)  # backends commonly forget an Idempotency-Key after this


@dataclass(frozen=True)
class GatheredFacts:
    """The facts that were collected before the transaction began."""

    can_mail: bool = False
    ungrounded: list[str] = field(default_factory=list)  # parameters whose value nobody gave
    supplied: JsonObject = field(default_factory=dict)  # a trigger's arguments


async def gather(db: Database, call: ValidCall, can_mail: bool) -> GatheredFacts:
    """Collect the facts that take I/O or time. It runs afresh for a call that has waited."""
    if call.origin == "trigger":
        return GatheredFacts(supplied=await db.read(triggers.build_arguments, call))
    if call.origin != "model":
        return GatheredFacts()
    if names := call.policy.safety.grounded:
        conversation = await db.read(store.load, call.conversation_id)
        entries, proven = await db.read(log.recent, conversation), conversation.contact.proven
        names = await asyncio.to_thread(ungrounded, names, call.arguments, entries, proven)
    return GatheredFacts(can_mail, names)


@dataclass(frozen=True)
class Facts:
    """All that a check may ask about one call. Each property is read on first use.

    It is valid for one transaction. For a write, that has locked the conversation and its person.
    """

    conn: sa.Connection
    conversation: Conversation
    call: ValidCall
    gathered: GatheredFacts

    @cached_property
    def approval(self) -> Approval | None:
        """The approval that resumed this call, if one did."""
        id = self.call.entry.approval_id
        return approvals.load(self.conn, id) if id else None

    @cached_property
    def arguments(self) -> JsonObject:
        """All arguments that the backend would get: the model's, a trigger's and the bound ones."""
        return self.call.arguments | self.gathered.supplied | self.call.bound(self.conversation)

    @cached_property
    def missed(self) -> list[str]:
        """What the customer wrote after the call was drafted or approved."""
        saw = self.call.entry.step.saw
        return list(log.said_after(self.conn, self.conversation, saw).values())

    @cached_property
    def duplicates(self) -> list[Action]:
        """The person's earlier writes that are the same as this one, or nearly so."""
        if not self.call.spec.writes or self.call.origin not in ("model", "approval"):
            return []
        return ledger.list_duplicates(self.conn, self.conversation, self.call, self.arguments)

    @cached_property
    def identical(self) -> Action | None:
        """The latest action of which this call would be another attempt, or a repeat."""
        call = self.call
        if call.is_retry:
            return ledger.find_for_call(self.conn, call.conversation_id, call.seq)
        if call.entry.action_id:
            return ledger.load(self.conn, call.entry.action_id)
        own = fingerprint(call.comparable(self.arguments)) if self.duplicates else None
        return next(
            (a for a in self.duplicates if fingerprint(call.comparable(a.arguments)) == own), None
        )

    @property
    def repeats(self) -> int | None:
        """The id of the latest duplicate that succeeded."""
        return next((action.id for action in self.duplicates if action.outcome == "ok"), None)

    @property
    def backend_deduplicates(self) -> bool:
        """Whether the backend would recognise another attempt at the identical action."""
        action, policy = self.identical, self.call.policy
        return bool(
            action
            and policy.safety.idempotent
            and action.tool_id == policy.tool_id
            and action.revision >= policy.request_revision
            and clock.now() - action.created_at < KEY_LIFETIME
        )

    @property
    def retries_unknown(self) -> bool:
        """Whether this is a safe second attempt at a write that waits for staff to settle it."""
        action = self.identical
        return bool(
            action
            and action.outcome == "unknown"
            and not action.resolution
            and self.backend_deduplicates
        )

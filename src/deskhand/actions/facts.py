"""Gathers the facts about a call that take I/O or time, before any transaction begins."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo

import sqlalchemy as sa

from deskhand.actions import ledger
from deskhand.actions.calls import ValidCall
from deskhand.actions.grounding import find_ungrounded
from deskhand.actions.id_names import IdNames, find_id_names, find_ids
from deskhand.actions.similarity import fingerprint
from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log, store
from deskhand.conversations.conversation import ContactDetails, Conversation
from deskhand.conversations.entries import Entry, Message
from deskhand.conversations.extracts import load_texts
from deskhand.conversations.file_ids import customer_files
from deskhand.tools.compiled import TRANSCRIPT
from deskhand.tools.fields.safety import binding_sources
from deskhand.tools.interface import CallContext, Tool
from deskhand.tools.rules.expression import Scope
from deskhand.tools.rules.judge import build_scope, judge_call
from deskhand.tools.rules.ruling import Ruling


@dataclass(frozen=True)
class CallSettings:
    """What the checks need to know of the assistant and the server."""

    can_mail: bool = False
    zone: tzinfo = UTC
    lookup_tools: Mapping[str, Tool] = field(default_factory=dict)  # the account's, by slug
    language: str | None = None


@dataclass(frozen=True)
class GatheredFacts:
    can_mail: bool = False
    ungrounded: list[str] = field(default_factory=list)  # parameters whose value nobody gave
    supplied: JsonObject = field(default_factory=dict)  # a trigger's arguments
    ruling: Ruling = field(default_factory=Ruling)
    suppliers: list[str] = field(default_factory=list)  # the tools that set a missing variable
    id_names: IdNames = field(default_factory=dict)
    follows_question: bool = False  # an earlier call of its step waits for the customer's yes
    last_end: int | None = None  # the last write that had ended before its lookups, if it has any

    @property
    def subjects(self) -> list[str]:
        """A digest for each record that was looked up by its key, such as one order."""
        keyed = (each for each in self.ruling.lookups if each.arguments)
        return sorted({fingerprint({each.tool: each.arguments})[:16] for each in keyed})


async def gather(
    db: Database,
    call: ValidCall,
    tools: Mapping[str, Tool],
    settings: CallSettings,
    follows_question: bool = False,
) -> GatheredFacts:
    """Collect each fact for the origins whose checks read it. Rules are judged for all of them."""
    supplied, ruling, ungrounded, id_names = {}, Ruling(), list[str](), IdNames()
    last_end = None
    if call.origin == "trigger":
        supplied = await db.read(build_trigger_arguments, call)
    grounded = call.policy.safety.grounded if call.origin == "model" else []
    grounded = [name for name in grounded if name not in call.policy.files]  # none can be made up
    may_be_shown = call.spec.writes or call.policy.approval != "none"
    needs_log = bool(grounded or (may_be_shown and find_ids(call.arguments)))
    if needs_log or call.policy.has_rules:
        found = await db.read(_read, call, supplied, settings, needs_log)
        conversation, scope, entries, last_end = found
        if scope:
            context = CallContext(conversation.account_id, conversation)
            ruling = await judge_call(tools[call.spec.name], scope, settings.lookup_tools, context)
        if needs_log:
            has_files = grounded and any(map(customer_files, entries))
            documents = await db.read(load_texts, conversation.id) if has_files else []
            contact = conversation.contact
            texts = [*documents, *map(str, contact.attributes.values())]
            search = call.arguments, grounded, entries, contact.proven, texts
            ungrounded, id_names = await asyncio.to_thread(_search_log, *search)
    can_mail = settings.can_mail and call.origin == "model"
    suppliers = list_suppliers(ruling, tools)
    return GatheredFacts(
        can_mail, ungrounded, supplied, ruling, suppliers, id_names, follows_question, last_end
    )


def list_suppliers(ruling: Ruling, tools: Mapping[str, Tool]) -> list[str]:
    """Return the tools that the model can call to set the variable that a ruling misses."""
    name = ruling.missing_variable
    policies = {slug: tool.policy.safety for slug, tool in tools.items()} if name else {}
    return [
        slug for slug, own in policies.items() if name in own.remember and own.trigger == "model"
    ]


def build_trigger_arguments(conn: sa.Connection, call: ValidCall) -> JsonObject:
    """Return an end tool's transcript. Its entry names only the range, to store it once."""
    if call.entry.trigger != "conversation_end":
        return {}
    after, until = call.entry.arguments["after"], call.entry.arguments["until"]
    messages = [
        {"author": entry.body.author, "text": entry.body.text, "at": entry.at.isoformat()}
        for entry in log.read(conn, call.conversation_id, after, until - after)
        if isinstance(entry.body, Message) and not entry.body.rating
    ]
    return {TRANSCRIPT: messages}


def _read(
    conn: sa.Connection,
    call: ValidCall,
    supplied: JsonObject,
    settings: CallSettings,
    with_log: bool,
) -> tuple[Conversation, Scope | None, list[Entry], int | None]:
    """Read the conversation, its rules' scope, the log and the last ended write, where needed."""
    conversation, scope = call.load_conversation(conn), None
    if call.policy.has_rules:
        arguments = call.arguments | supplied | call.bound(conversation)
        if earlier := ledger.find_attempted(conn, call):
            arguments = earlier.arguments  # these are sent again
        channel = store.channel_kind(conn, conversation)
        sources = binding_sources(conversation)
        scope = build_scope(sources, arguments, channel, settings.zone, settings.language)
    entries, last_end = list[Entry](), None
    if with_log:
        entries = call.scratch.entries if call.scratch else log.read_recent(conn, conversation)
    if call.policy.safety.lookups and call.is_recorded:
        last_end = conn.scalar(ledger.select_last_end(conversation.account_id))
    return conversation, scope, entries, last_end


def _search_log(
    arguments: JsonObject,
    grounded: list[str],
    entries: list[Entry],
    proven: ContactDetails,
    texts: list[str],  # the customer's documents, and their attributes
) -> tuple[list[str], IdNames]:
    """Return the parameters that nothing in the log grounds, and the names that it gives ids."""
    ungrounded = find_ungrounded(grounded, arguments, entries, proven, texts) if grounded else []
    return ungrounded, find_id_names(arguments, entries)

"""The tools that one assistant is offered: its account's own, and the built-in ones below."""

from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from deskhand.actions import approvals
from deskhand.actions.decisions import withdraw
from deskhand.actions.review_queue import ToolFinder
from deskhand.assistants.handoff import hand_over
from deskhand.assistants.past_conversations import SearchPreviousConversations
from deskhand.assistants.store import Assistant, get_assistant
from deskhand.base.db import Database
from deskhand.base.errors import NotFound
from deskhand.base.files import file_url_path, hold_file
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import (
    Attachment,
    Message,
    Note,
)
from deskhand.knowledge.knowledge_base import KnowledgeBase, Passage
from deskhand.llm.interface import ToolSpec
from deskhand.services import Services
from deskhand.tools.compiled import StoredTool
from deskhand.tools.fields.slugs import HANDOFF, WITHDRAW
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.interface import (
    CallContext,
    FoundDocument,
    Result,
    Tool,
    ToolPolicy,
    append_message,
)
from deskhand.tools.mcp.tool import McpTool
from deskhand.tools.store import enabled_tools
from deskhand.tools.truncation import truncate_json

PASSAGES = 5
EXTRA = "extra"  # marks a passage that only the customer's own words have found
_EXTRA_PASSAGES = 2
_MAX_OWN_WORDS = 1000
_NO_PASSAGES = "Nothing in the knowledge base fits. Do not guess: say so, and offer a person."
_HOW_TO_ANSWER = (
    "If the answer is not here, tell the customer that you do not know. "
    "Otherwise give just the answer, without saying where you found it."
)
_HOW_TO_LINK = "If the customer needs the page or a link in it, give its address exactly."
_STRUCK = "Text between ~~ and ~~ is struck out, and does not hold."
_MAX_RESULT = 8_000


def build_toolbox(conn: sa.Connection, app: Services, assistant: Assistant) -> dict[str, Tool]:
    definition = assistant.definition
    own: list[Tool] = [
        _build_tool(app, stored)
        for stored in enabled_tools(conn, app.vault, assistant.account_id)
        if definition.tool_ids is None or stored.id in definition.tool_ids
    ]
    built_in: list[Tool] = [
        SearchKnowledge(app.db, app.knowledge, assistant.id),
        SearchPreviousConversations(app.db, definition.zone),
        SendImage(app.db, app.knowledge, assistant.id),
        TurnOffAiMode(),
    ]
    waits_for_staff = any(tool.policy.may_wait_for_staff for tool in own)
    if waits_for_staff and WITHDRAW not in (tool.spec.name for tool in own):
        built_in.append(WithdrawRequest(app.db))
    return {
        tool.spec.name: tool
        for tool in (*own, *built_in)
        if tool.spec.name not in definition.disabled_builtins
    }


def build_lookup_tools(conn: sa.Connection, app: Services, account_id: int) -> dict[str, Tool]:
    """Return the tools that a lookup can name, which an assistant need not have itself."""
    return {t.slug: _build_tool(app, t) for t in enabled_tools(conn, app.vault, account_id)}


def tool_finder(app: Services) -> ToolFinder:
    return partial(_find_tool, app)


def _find_tool(app: Services, conn: sa.Connection, chat: Conversation, tool_id: int) -> Tool | None:
    try:
        assistant = get_assistant(conn, app.vault, chat.account_id, chat.assistant_id)
    except NotFound:
        return None
    offered = build_toolbox(conn, app, assistant).values()
    return next((tool for tool in offered if tool.policy.tool_id == tool_id), None)


def _build_tool(app: Services, stored: StoredTool) -> Tool:
    mcp = stored.definition.mcp
    real: Tool = McpTool(stored, app.egress, app.db) if mcp else HttpTool(stored, app.egress)
    return app.stand_in(stored, real) if app.stand_in else real


def _text_tool(name: str, title: str, description: str, **parameters: str) -> ToolSpec:
    """Return the spec of a tool whose parameters are all text. The first is required."""
    properties = {key: {"type": "string", "description": text} for key, text in parameters.items()}
    schema = {"type": "object", "properties": properties, "required": list(properties)[:1]}
    return ToolSpec(name, title, description, schema)


@dataclass(frozen=True)
class SearchKnowledge:
    db: Database
    knowledge: KnowledgeBase
    assistant_id: int

    policy = ToolPolicy()
    spec = _text_tool(
        "searchKnowledge",
        "Search the knowledge base",
        "Searches the business's own documents. Use it for any question about its products, "
        "prices, policies, opening hours or how to do something.",
        query="The question, complete in itself.",
    )

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        """Search for the query, and for the customer's own words, which a model may garble."""
        search = partial(self.knowledge.search, context.account_id, assistant_id=self.assistant_id)
        query, conversation = arguments["query"], context.conversation
        passages = await search(query, limit=PASSAGES)
        found = list(map(_passage_json, passages))
        words = await self.db.read(_unanswered_words, conversation) if conversation else ""
        if words and words != query.strip():
            extra = await search(words, limit=_EXTRA_PASSAGES if found else PASSAGES)
            found += [e | {EXTRA: True} for e in map(_passage_json, extra) if e not in found]
            passages += extra
        answer = {"passages": found, "note": _note_on(found)}
        documents = tuple(FoundDocument(e.document_id, e.title, e.source) for e in passages)
        return Result("ok", truncate_json(answer, _MAX_RESULT), documents=documents)


def _note_on(passages: list[JsonObject]) -> str:
    if not passages:
        return _NO_PASSAGES
    notes = [_HOW_TO_ANSWER]
    if any("url" in passage or "](" in passage["text"] for passage in passages):
        notes.append(_HOW_TO_LINK)
    if any("~~" in passage["text"] for passage in passages):
        notes.append(_STRUCK)
    return " ".join(notes)


def _unanswered_words(conn: sa.Connection, conversation: Conversation) -> str:
    texts = log.customer_texts_after(conn, conversation, conversation.answered_seq)
    return "\n".join(texts.values()).strip()[-_MAX_OWN_WORDS:]


def _passage_json(passage: Passage) -> JsonObject:
    fields = {
        "title": passage.title,
        "url": passage.source,
        "page": passage.page,
        "image": passage.is_image,
        "text": passage.text,
    }
    return {name: value for name, value in fields.items() if value}


@dataclass(frozen=True)
class SendImage:
    db: Database
    knowledge: KnowledgeBase
    assistant_id: int

    policy = ToolPolicy()
    spec = _text_tool(
        "sendImage",
        "Send an image",
        "Sends the customer an image from the knowledge base. Use it when they ask for a picture, "
        "photo, map or diagram, or to see something.",
        query="What the image should show.",
        caption="A short text to go with it.",
    )

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        image = await self.knowledge.find_image(
            context.account_id, arguments["query"], assistant_id=self.assistant_id
        )
        assert context.conversation
        id = context.conversation.id
        if image is None or not await self.db.write(_hold_image, image.token, id):
            return Result("ok", compact_json({"sent": False, "note": "No image fits."}))
        attachment = Attachment(file_url_path(image.token), image.content_type, image.title)
        message = Message("assistant", arguments.get("caption") or "", (attachment,))
        sent = {"sent": True, "title": image.title, "description": image.description}
        return Result("ok", compact_json(sent), effect=append_message(message))


def _hold_image(conn: sa.Connection, token: str, conversation_id: int) -> bool:
    store.lock(conn, conversation_id)
    return hold_file(conn, token, conversation_id)


class TurnOffAiMode:
    policy = ToolPolicy()
    spec = _text_tool(
        HANDOFF,
        "Hand over to a person",
        "Hands the conversation to a human colleague, tells the customer so, and ends your turn. "
        "Use it when they ask for a person, or need help that you cannot give.",
        reason="Why a person is needed.",
        summary="What the customer wants and what was done so far, in two or three sentences.",
    )

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        text = f"Reason: {arguments['reason']}"
        if summary := arguments.get("summary"):
            text += f"\nSummary: {summary}"
        note = Note("assistant", text)
        return Result(
            "ok",
            "Staff have the conversation, and the customer was told.",
            effect=lambda conn, conversation, _: hand_over(conn, conversation.id, note),
        )


@dataclass(frozen=True)
class WithdrawRequest:
    db: Database

    policy = ToolPolicy()
    spec = _text_tool(
        WITHDRAW,
        "Withdraw a request",
        "Withdraws a request that still waits for approval, and tells the customer so. Use it "
        "as soon as they no longer want it. It cannot undo what was already carried out.",
        which='"all", or the name of one request. "list" gives the names if several wait.',
    )

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        assert context.conversation
        pending = await self.db.read(approvals.list_pending_for_person, context.conversation)
        if not pending:
            return Result("failed", "No request waits, so nothing was withdrawn.")
        which = arguments["which"].strip().lower()
        takes_all = which == "all" or (
            len(pending) == 1 and not which.startswith(("list", "request-"))
        )
        chosen = [each for each in pending if takes_all or which == f"request-{each.id}"]
        if not chosen:
            listed = compact_json({f"request-{e.id}": f"{e.title}\n{e.details}" for e in pending})
            return Result("invalid", f"Nothing was withdrawn. Name one of these: {listed}")

        def effect(conn: sa.Connection, conversation: Conversation, _: int) -> None:
            withdraw(conn, conversation, chosen)

        return Result("ok", "The server withdraws it, and tells the customer.", effect=effect)

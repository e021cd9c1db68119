"""The built-in tools: search, memory, images, handoff and withdrawal."""

from deskhand.assistants.builtin.spec import text_tool
from deskhand.assistants.handoff import hand_over
from deskhand.base.jsontext import JsonObject
from deskhand.conversations.entries import Note
from deskhand.tools.interface import CallContext, Policy, Result
from deskhand.tools.slugs import HANDOFF


class TurnOffAiMode:
    policy = Policy()
    spec = text_tool(
        HANDOFF,
        "Hand over to a person",
        "Hands the conversation to a human colleague, tells the customer so, and ends your turn. "
        "Use it when they ask for a person, or when you cannot help.",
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

import asyncio
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from deskhand.assistants.builtin.spec import MAX_RESULT_LENGTH, text_tool
from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.conversations.past import PastMessage, past_messages
from deskhand.knowledge.index import rank_texts
from deskhand.tools.interface import CallContext, Policy, Result
from deskhand.tools.shortening import shortened_json

_HITS = 5
_LATEST = 6


@dataclass(frozen=True)
class SearchPreviousConversations:
    db: Database
    zone: ZoneInfo

    policy = Policy()
    spec = text_tool(
        "searchPreviousConversations",
        "Search earlier conversations",
        "Searches what this same customer discussed with us before. Use it when they refer to an "
        'earlier conversation, as in "last time" or "as I told you".',
        query="Words that the earlier messages would contain.",
    )

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        past = (
            await self.db.read(past_messages, context.conversation) if context.conversation else []
        )
        ranked = await asyncio.to_thread(rank_texts, arguments["query"], [m.text for m in past])
        chosen = _with_neighbours(past, [position for position, _ in ranked[:_HITS]])
        answer: JsonObject = {
            "messages": [self._message_json(each) for each in chosen or past[-_LATEST:]]
        }
        if not past:
            answer["note"] = "No earlier conversation is known to be this customer's."
        elif not chosen:
            answer["note"] = "No message has these words. These are the latest ones."
        return Result("ok", shortened_json(answer, MAX_RESULT_LENGTH))

    def _message_json(self, message: PastMessage) -> JsonObject:
        day = message.at.astimezone(self.zone).date().isoformat()
        return {"date": day, "author": message.author, "text": message.text}


def _with_neighbours(past: list[PastMessage], hits: list[int]) -> list[PastMessage]:
    """Return the hits with the message before and after, since a question needs its answer."""
    near = {
        position
        for hit in hits
        for position in range(max(hit - 1, 0), min(hit + 2, len(past)))
        if past[position].conversation_id == past[hit].conversation_id
    }
    return [past[position] for position in sorted(near)]

from dataclasses import dataclass

from deskhand.assistants.builtin.spec import MAX_RESULT_LENGTH, text_tool
from deskhand.base.jsontext import JsonObject
from deskhand.knowledge.library import Library, Passage
from deskhand.tools.interface import CallContext, Policy, Result
from deskhand.tools.shortening import shortened_json

PASSAGES = 5
_NO_PASSAGES = "Nothing in the knowledge base fits. Do not guess: say so, and offer a person."


@dataclass(frozen=True)
class SearchKnowledge:
    knowledge: Library
    assistant_id: int

    policy = Policy()
    spec = text_tool(
        "searchKnowledge",
        "Search the knowledge base",
        "Searches the business's own documents. Use it for any question about its products, "
        "prices, policies, opening hours or how to do something.",
        query="The question, complete in itself.",
    )

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        found = await self.knowledge.search(
            context.account_id, arguments["query"], limit=PASSAGES, assistant_id=self.assistant_id
        )
        answer: JsonObject = {"passages": [_passage_json(passage) for passage in found]}
        return Result(
            "ok",
            shortened_json(answer if found else answer | {"note": _NO_PASSAGES}, MAX_RESULT_LENGTH),
        )


def _passage_json(passage: Passage) -> JsonObject:
    fields = {
        "title": passage.title,
        "url": passage.source,
        "page": passage.page,
        "image": passage.is_image,
        "text": passage.text,
    }
    return {name: value for name, value in fields.items() if value}

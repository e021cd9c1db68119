"""The passages behind an answer: as a recording keeps them, and as the knowledge gives them now.

The model words its search anew in every run. So the recorded query is searched again, and a
difference is one in the knowledge.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.assistants.builtin.knowledge import PASSAGES
from deskhand.assistants.store import Assistant
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import parse_json
from deskhand.knowledge.tables import documents
from deskhand.scenarios.definition import Search, Source
from deskhand.scenarios.judging import Miss
from deskhand.services import Services

_WIDE = 50  # a weak passage that a new document has pushed down is still there


@dataclass(frozen=True)
class Knowledge:
    """What one assistant can find."""

    app: Services
    assistant: Assistant

    async def search(self, query: str, *, image: bool, limit: int = PASSAGES) -> Search:
        library, account_id, id = self.app.knowledge, self.assistant.account_id, self.assistant.id
        sources = []
        if not image:
            passages = await library.search(account_id, query, limit=limit, assistant_id=id)
            sources = [Source(title=each.title, text=each.text) for each in passages]
        elif found := await library.find_image(account_id, query, assistant_id=id):
            digest = await (self.app.real_db or self.app.db).read(_digest_of, found.token)
            sources = [Source(title=found.title, text=f"[image {digest[:12]}]")]
        return Search(query=query, image=image, sources=sources)

    async def compare(self, recorded: Search) -> tuple[list[Miss], Search]:
        """Return how a recorded search differs, and the search as it is now."""
        now = wide = await self.search(recorded.query, image=recorded.image)
        if not recorded.image and _not_among(recorded.sources, now.sources):
            wide = await self.search(recorded.query, image=False, limit=_WIDE)
        return list(_differences(recorded, now.sources, wide.sources)), now


def sources_in(model_sees: str) -> list[Source] | None:
    """Return the passages of a search's result, or None if that was shortened."""
    try:
        passages = parse_json(model_sees)["passages"]
    except Invalid:
        return None
    return [Source(title=each.get("title", ""), text=each.get("text", "")) for each in passages]


def _differences(recorded: Search, now: list[Source], wide: list[Source]) -> Iterator[Miss]:
    """Each passage must still be found, and the best one must be among those recorded."""
    gone, new = _not_among(recorded.sources, [*now, *wide]), _not_among(now, recorded.sources)
    titles = {each.title for each in recorded.sources}
    for source in gone:
        successors = [each for each in new if each.title == source.title]
        successors += [each for each in new if each.title not in titles]
        successor = next(iter(successors), None)
        new = [each for each in new if each is not successor]
        yield Miss("sources", _shown(source), _shown(successor), subject=recorded.query)
    if not gone and new and new[0] is now[0]:
        best = next(iter(recorded.sources), None)
        yield Miss("sources", _shown(best), _shown(now[0]), subject=recorded.query)


def _not_among(sources: list[Source], others: list[Source]) -> list[Source]:
    """By their text alone, since a new title changes no answer."""
    texts = {tuple(each.text.split()) for each in others}
    return [each for each in sources if tuple(each.text.split()) not in texts]


def _shown(source: Source | None) -> str:
    return f"{source.title}\n{source.text}" if source else ""


def _digest_of(conn: sa.Connection, token: str) -> str:
    query = sa.select(documents.c.live_digest).filter_by(live_image_token=token)
    return conn.scalar(query) or ""

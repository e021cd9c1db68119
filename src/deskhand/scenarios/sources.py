"""The passages behind an answer: as a recording keeps them, and as the knowledge gives them now.

The model words its search anew in every run. So the recorded query is searched again, and a
difference is one in the knowledge.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from deskhand.assistants.builtin.knowledge import PASSAGES
from deskhand.assistants.store import Assistant
from deskhand.base.errors import Invalid, NotFound
from deskhand.base.files import load_file
from deskhand.base.jsontext import parse_json
from deskhand.conversations.entries import Attachment
from deskhand.scenarios.definition import Search, Source
from deskhand.scenarios.judging import Miss
from deskhand.services import Services


@dataclass(frozen=True)
class Knowledge:
    """Takes and compares snapshots of one assistant's knowledge searches.

    The model words its search anew in every run. So the recorded query is searched again, and a
    difference is one in the knowledge.
    """

    app: Services
    assistant: Assistant

    async def search(self, query: str, *, image: bool) -> Search:
        library, account_id, id = self.app.knowledge, self.assistant.account_id, self.assistant.id
        sources = []
        if not image:
            passages = await library.search(account_id, query, limit=PASSAGES, assistant_id=id)
            sources = [Source(title=e.title, url=e.source, text=e.text) for e in passages]
        elif found := await library.find_image(account_id, query, assistant_id=id):
            sources = [await self._image(found.title, found.description, found.token)]
        return Search(query=query, image=image, sources=sources)

    async def sources_in(self, model_sees: str, sent: list[Attachment]) -> list[Source] | None:
        """Return the sources of a past search, or None if they cannot be told any more.

        The image that it found is taken out of `sent`.
        """
        try:
            result = parse_json(model_sees)
        except Invalid:  # it was shortened
            return None
        if not result.get("sent"):
            return [
                Source(title=each.get("title", ""), url=each.get("url"), text=each.get("text", ""))
                for each in result.get("passages", ())
            ]
        if not (file := next((each for each in sent if each.name == result["title"]), None)):
            return None
        sent.remove(file)
        token = file.url.rpartition("/")[2]
        return [await self._image(result["title"], result["description"], token)]

    async def compare(self, recorded: Search) -> tuple[list[Miss], Search]:
        """Return how a recorded search differs, and the search as it is now."""
        now = await self.search(recorded.query, image=recorded.image)
        return list(_source_mismatches(recorded, now.sources)), now

    async def _image(self, title: str, description: str | None, token: str) -> Source:
        try:
            file = await (self.app.real_db or self.app.db).read(load_file, token)
            digest = sha256(file.content).hexdigest()[:12]
        except NotFound:
            digest = "deleted"
        return Source(title=title, text=f"[image {digest}] {description or ''}".strip())


def _source_mismatches(recorded: Search, now: list[Source]) -> Iterator[Miss]:
    """Yield the passages that differ. Order is ignored: each new document shifts scores."""
    gone, new = _not_among(recorded.sources, now), _not_among(now, recorded.sources)
    titles = {each.title for each in recorded.sources}
    for source in gone:
        successors = [each for each in new if each.text == source.text]
        successors += [each for each in new if each.title == source.title]
        successors += [each for each in new if each.title not in titles]
        successor = next(iter(successors), None)
        new = [each for each in new if each is not successor]
        yield Miss("sources", _as_text(source), _as_text(successor), subject=recorded.query)
    for source in new:
        yield Miss("sources", "", _as_text(source), subject=recorded.query)


def _not_among(sources: list[Source], others: list[Source]) -> list[Source]:
    known = {tuple(_as_text(each).split()) for each in others}
    return [each for each in sources if tuple(_as_text(each).split()) not in known]


def _as_text(source: Source | None) -> str:
    return "\n".join(filter(None, [source.title, source.url, source.text])) if source else ""

"""The sample business's documents, added as an admin would upload them."""

import asyncio
from importlib.resources import files

from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject
from deskhand.knowledge.definition import Upload
from deskhand.knowledge.document import Document
from deskhand.knowledge.manage import add_document
from deskhand.knowledge.store import find_documents

DOCUMENTS: dict[str, JsonObject] = {
    "cafe.md": {},
    "care.md": {},
    "returns.md": {},
    "kurse.md": {},
    "questions.csv": {"title": "Common questions"},
    "map.png": {
        "title": "Map to the café",
        "description": "A map (Lageplan) of the way from the underground station to the café.",
    },
}
_POLL_SECONDS = 0.1


async def add_documents(db: Database, account_id: int) -> None:
    for name, values in DOCUMENTS.items():
        content = (files("deskhand.demo") / "documents" / name).read_bytes()
        await add_document(db, account_id, values, Upload(name, content))


async def wait_for_documents(db: Database) -> list[Document]:
    """Gives those that failed."""
    while True:
        documents = await db.read(find_documents)
        if all(each.status != "pending" for each in documents):
            return [each for each in documents if each.error]
        await asyncio.sleep(_POLL_SECONDS)

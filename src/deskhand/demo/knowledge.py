"""Waits for the sample business's documents."""

import asyncio

from deskhand.base.db import Database
from deskhand.knowledge.document import Document
from deskhand.knowledge.store import find_documents

_POLL_SECONDS = 0.1


async def wait_for_documents(db: Database) -> list[Document]:
    """Wait until all documents are read, and return those that failed."""
    while True:
        documents = await db.read(find_documents)
        if all(each.status != "pending" for each in documents):
            return [each for each in documents if each.error]
        await asyncio.sleep(_POLL_SECONDS)

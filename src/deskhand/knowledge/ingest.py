"""The job that reads a document and makes it searchable. It is safe to run again.

Each of its transactions raises `Outdated` unless the job's revision is still the latest.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from deskhand.base import retry
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import CallerError, Conflict, UpstreamError
from deskhand.base.logs import log_bug
from deskhand.knowledge import store, versions
from deskhand.knowledge.content import Content, read_fetched, read_stored
from deskhand.knowledge.document import Document, IngestDue
from deskhand.knowledge.index import Index
from deskhand.knowledge.versions import Outdated
from deskhand.knowledge.web import fetch, is_sitemap, sitemap_pages

T = TypeVar("T")

_MAX_STARTS = 5
_CONCURRENT_PAGES = 2
_READ = 0.1  # the share of the progress that reading stands for


@dataclass(frozen=True)
class Ingester:
    db: Database
    egress: Egress
    index: Index

    async def run(self, job: IngestDue) -> None:
        with suppress(Outdated):
            document = await self.db.write(versions.start, job.document_id, job.revision)
            if document.starts > _MAX_STARTS:
                cause = "The server stopped each time it read this. It may need more memory."
                await self.db.write(versions.fail, document, cause)
            else:
                await self._ingest(document)
        await self.index.sweep()

    async def _ingest(self, document: Document) -> None:
        """Leave the document ready or failed, or raise Outdated."""
        try:
            if document.kind == "sitemap":
                await self._crawl(document)
            elif document.url:
                await self._ingest_url(document, document.url)
            else:
                await self._publish(document, await read_stored(self.db, document))
        except Outdated:
            raise
        except (CallerError, UpstreamError) as error:
            await self.db.write(versions.fail, document, error.message)
        except Exception as error:
            cause = f"Something went wrong. The server's log has it as {log_bug(error)}."
            await self.db.write(versions.fail, document, cause)

    async def _ingest_url(self, document: Document, url: str) -> None:
        fetched = await self._with_retries(document, partial(fetch, self.egress, url))
        if document.parent_id is None and is_sitemap(fetched):
            await self.db.write(versions.turn_into_sitemap, document)
        else:
            await self._publish(document, await read_fetched(document, fetched))

    async def _publish(self, document: Document, content: Content) -> None:
        async def report(done: int, total: int) -> None:
            await self.db.write(versions.advance, document, _READ + (1 - _READ) * done / total)

        async def stage_and_publish() -> None:
            staged = await self.index.stage(
                document.account_id, document.id, content.title, content.sections, report
            )
            await self.db.write(versions.publish, self.index, document, content, staged)

        if await asyncio.to_thread(content.digest) == document.live_digest:
            await self.db.write(versions.publish, self.index, document, content, None)
            return None
        while True:
            await self.db.write(versions.advance, document, _READ)
            # An older ingest or a re-index that starts just now supersedes this, but only once.
            with suppress(Conflict):
                return await self._with_retries(document, stage_and_publish)

    async def _crawl(self, sitemap: Document) -> None:
        assert sitemap.url
        assert sitemap.max_pages
        listing = partial(sitemap_pages, self.egress, sitemap.url, sitemap.max_pages)
        urls = await self._with_retries(sitemap, listing)
        known = {page.url: page.id for page in await self.db.read(store.pages_of, sitemap)}

        async def ingest_each(waiting: Iterator[tuple[int, str]]) -> None:
            with suppress(Outdated):
                for position, url in waiting:
                    await self.db.write(versions.advance, sitemap, position / len(urls))
                    page = await self.db.write(versions.open_page, sitemap, url, known.get(url))
                    with suppress(Outdated):
                        await self._ingest(page)

        waiting = enumerate(urls)
        async with asyncio.TaskGroup() as group:
            for _ in range(_CONCURRENT_PAGES):
                group.create_task(ingest_each(waiting))
        await self.db.write(versions.close_sitemap, self.index, sitemap, urls)

    async def _with_retries(self, document: Document, attempt: Callable[[], Awaitable[T]]) -> T:
        still_current = partial(self.db.read, versions.current, document.id, document.revision)
        return await retry.DOCUMENT_INGEST.run(attempt, before_retry=still_current)

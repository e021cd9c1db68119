"""Shows what local models are doing while they are fetched and loaded."""

import asyncio
from dataclasses import dataclass, field

from fastapi import APIRouter, Response

from deskhand.base.errors import UpstreamError
from deskhand.console.shell.visit import Staff, Visit
from deskhand.llm.embedding.seam import Embedder
from deskhand.llm.local.model import LocalModel
from deskhand.llm.progress import Progress

router = APIRouter()


@dataclass
class Watch:
    """Joins the one attempt that all callers of `prepare` share, to hear how it goes."""

    model: LocalModel | Embedder
    progress: Progress | None = None
    failure: str | None = None
    _following: asyncio.Task[None] | None = field(default=None, repr=False)

    @property
    def is_embedder(self) -> bool:
        return not isinstance(self.model, LocalModel)

    def join(self) -> None:
        """Only for a model that is needed now, since this begins a download if none runs."""
        if self._following is None or self._following.done():
            self._following = asyncio.create_task(self._follow())

    async def _follow(self) -> None:
        try:
            await self.model.prepare(self._hear)
            self.failure = None
        except UpstreamError as error:
            self.failure = error.message
        finally:
            self.progress = None

    def _hear(self, progress: Progress) -> None:
        self.progress, self.failure = progress, None


def watch(visit: Visit, model: LocalModel | Embedder) -> None:
    _watches(visit).setdefault(id(model), Watch(model)).join()


def _watches(visit: Visit) -> dict[int, Watch]:
    state = visit.request.app.state
    if not hasattr(state, "watches"):
        state.watches = {}
    watches: dict[int, Watch] = state.watches
    return watches


@router.get("/preparing")
async def banner(visit: Staff) -> Response:
    if (model := visit.app.models.local) and model.progress:
        watch(visit, model)
        await asyncio.sleep(0)  # lets it hear the first report
    unready = [
        each
        for each in _watches(visit).values()
        if not (isinstance(each.model, LocalModel) and each.model.ready)
    ]
    return visit.page("assistants/preparing.html", watches=unready)

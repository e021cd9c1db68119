"""The banner that shows the progress or failure of a local model's download and loading."""

import asyncio
from dataclasses import dataclass, field

from fastapi import APIRouter, Response

from deskhand.base.errors import UpstreamError
from deskhand.console.shell.context import RequestContext, Staff
from deskhand.llm.embedding.interface import Embedder
from deskhand.llm.local.model import LocalModel
from deskhand.llm.preparation import Progress

router = APIRouter()


@dataclass
class ModelWatcher:
    """Follows the attempt to prepare a model, which all callers of `prepare` share."""

    model: LocalModel | Embedder
    progress: Progress | None = None
    failure: str | None = None
    _task: asyncio.Task[None] | None = field(default=None, repr=False)

    @property
    def is_embedder(self) -> bool:
        return not isinstance(self.model, LocalModel)

    def join(self) -> None:
        """Start following. This starts a download if none runs, so the model must be needed now."""
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._follow())

    async def _follow(self) -> None:
        try:
            await self.model.prepare(self._on_progress)
            self.failure = None
        except UpstreamError as error:
            self.failure = error.message
        finally:
            self.progress = None

    def _on_progress(self, progress: Progress) -> None:
        self.progress, self.failure = progress, None


def watch_model(ctx: RequestContext, model: LocalModel | Embedder) -> None:
    ctx.request.app.state.watchers.setdefault(id(model), ModelWatcher(model)).join()


@router.get("/preparing")
async def banner(ctx: Staff) -> Response:
    if (model := ctx.app.models.local) and model.progress:
        watch_model(ctx, model)
        await asyncio.sleep(0)  # lets it hear the first report
    unready = [
        each
        for each in ctx.request.app.state.watchers.values()
        if not (isinstance(each.model, LocalModel) and each.model.ready)
    ]
    return ctx.render("assistants/preparing.html", watches=unready)

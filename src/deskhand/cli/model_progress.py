"""Tells people what a local model or embedder is doing while it is fetched and loaded."""

import asyncio

from rich import progress as bars

from deskhand.base.errors import UpstreamError
from deskhand.base.logs import logger
from deskhand.cli.terminal import echo_error, echo_note, stderr
from deskhand.llm.embedding.interface import Embedder
from deskhand.llm.local.model import EMBEDDED, LocalModel
from deskhand.llm.preparation import Progress, readable_size

_POLL_SECONDS = 0.25


def warn_if_embedded(model: LocalModel) -> None:
    if model.name == f"local:{EMBEDDED}":
        echo_note(
            "The small embedded model is in use. It is for trying Deskhand out, not for real "
            "customers.\nFor a stronger one, set DESKHAND_MODEL to openai:NAME, anthropic:NAME, "
            "google:NAME or ollama:NAME, with the provider's usual key variable."
        )


async def prepare_with_progress(model: LocalModel | Embedder, noun: str = "model") -> None:
    """Load a model. Show a progress bar on a terminal, and elsewhere a line every 10%."""
    lines = _ProgressLines(noun)
    bar = bars.Progress(
        bars.BarColumn(),
        bars.DownloadColumn(),
        bars.TransferSpeedColumn(),
        bars.TimeRemainingColumn(),
        console=stderr,
        transient=True,
        disable=not stderr.is_interactive,
    )
    task = bar.add_task("", visible=False)

    def show(now: Progress) -> None:
        if opening := lines.opening(now):
            echo_note(opening)
            sized = bool(now.total_bytes)
            bar.reset(task, total=now.total_bytes, completed=now.done_bytes, visible=sized)
        elif not bar.disable:
            bar.update(task, completed=now.done_bytes)
        elif step := lines.step(now):
            echo_note(step)

    with bar:
        await model.prepare(show)


async def prepare_embedder(embedder: Embedder | None) -> bool:
    """Load the embedder, and return whether it worked. Tools work without it."""
    try:
        if embedder:
            await prepare_with_progress(embedder, "embedder")
    except UpstreamError as error:
        echo_error(f"{error.message} With DESKHAND_EMBEDDER=none, knowledge is found by keywords.")
        return False
    return True


async def log_preparation(model: LocalModel) -> None:
    """Log a model's progress until cancelled. A customer's message starts the loading."""
    lines, was_ready = _ProgressLines(), False
    while True:
        if (now := model.progress) is None:
            lines = _ProgressLines()
        elif line := lines.opening(now) or lines.step(now):
            logger.info(line, model=model.name)
        if model.ready and not was_ready:
            logger.info("The model is ready.", model=model.name)
        was_ready = model.ready
        await asyncio.sleep(_POLL_SECONDS)


class _ProgressLines:
    """Puts progress into words, and returns each line only once."""

    def __init__(self, noun: str = "model") -> None:
        self._noun = noun
        self._stage: str | None = None
        self._tenths = 0

    def opening(self, now: Progress) -> str | None:
        if now.stage == self._stage:
            return None
        self._stage, self._tenths = now.stage, _tenths(now)
        return {
            "waiting": f"Waiting for another Deskhand process that is preparing the {self._noun}.",
            "downloading": f"Downloading the {self._noun}: {readable_size(now.total_bytes)}, once. "
            "If interrupted, it continues where it stopped.",
            "converting": f"Converting the {self._noun}, once.",
            "loading": f"Loading the {self._noun}.",
        }[now.stage]

    def step(self, now: Progress) -> str | None:
        if _tenths(now) <= self._tenths:
            return None
        self._tenths = _tenths(now)
        return f"{now.stage.capitalize()}: {self._tenths * 10}%"


def _tenths(now: Progress) -> int:
    return 10 * now.done_bytes // now.total_bytes if now.total_bytes else 0

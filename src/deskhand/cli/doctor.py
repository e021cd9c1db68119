"""`deskhand doctor`."""

import typer

from deskhand.base.errors import CallerError
from deskhand.cli.output import inert, stdout
from deskhand.cli.running import run

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def doctor() -> None:
    """Check the database, model, embedder, public URL and tools, and say how to mend each."""
    if not run(_examine()):
        raise typer.Exit(1)


async def _examine() -> bool:
    # Slow to import.
    from deskhand.app.wiring import open_services
    from deskhand.base.logs import configure_logging
    from deskhand.base.settings import load_settings
    from deskhand.operations.doctor import examine

    configure_logging("error")  # the findings say it better
    healthy = True
    try:
        async with open_services(load_settings()) as app:
            async for finding in examine(app):
                _show(finding.verdict, finding.subject, finding.text)
                healthy &= finding.verdict != "failed"
    except CallerError as error:
        _show("failed", error.field or "Settings", f"{error.message} Then run this again.")
        return False
    return healthy


def _show(verdict: str, subject: str, text: str) -> None:
    stdout.print(inert(f"{verdict:8}", _STYLES[verdict]) + inert(f"{subject}: {text}"))

"""`deskhand doctor`, `backup`, `restore` and `rotate-key`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from deskhand.base.errors import CallerError
from deskhand.cli.event_loop import run
from deskhand.cli.terminal import echo, safe_text, stdout

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def doctor() -> None:
    """Check the database, model, embedder, public URL, tools and channels, and suggest fixes."""
    if not run(_examine()):
        raise typer.Exit(1)


async def _examine() -> bool:
    from deskhand.app.wiring import open_services
    from deskhand.base.logs import configure_logging
    from deskhand.base.settings import load_settings
    from deskhand.operations.doctor import diagnose

    configure_logging("error")  # the findings say it better
    healthy = True
    try:
        async with open_services(load_settings()) as app:
            async for finding in diagnose(app):
                _show(finding.verdict, finding.subject, finding.text)
                healthy &= finding.verdict != "failed"
    except CallerError as error:
        _show("failed", error.field or "Settings", f"{error.message} Then run this again.")
        return False
    return healthy


def _show(verdict: str, subject: str, text: str) -> None:
    stdout.print(safe_text(f"{verdict:8}", _STYLES[verdict]) + safe_text(f"{subject}: {text}"))


def backup(
    file: Annotated[Path | None, typer.Argument(help="Default: a dated name here.")] = None,
) -> None:
    """Write all data to one file. The server can keep running."""
    import deskhand.app.server  # noqa: F401 (declares every table)
    from deskhand.base import clock
    from deskhand.base.installation import KEY_FILE
    from deskhand.base.settings import load_settings
    from deskhand.operations.backup import back_up

    settings = load_settings()
    if file is None or file.is_dir():
        file = (file or Path()) / f"deskhand-{clock.now():%Y%m%d-%H%M%S}.backup"
    back_up(settings, file)
    key = "DESKHAND_SECRET_KEY" if settings.secret_key else settings.data_dir / KEY_FILE
    echo(f"Wrote {file}.")
    advice = "It is not in the backup, and a restore needs it."
    echo(f"Keep the secret key too ({key}). {advice}", "bold")


def restore(file: Annotated[Path, typer.Argument(help="What `deskhand backup` wrote.")]) -> None:
    """Fill an empty installation, on SQLite or PostgreSQL, from a backup."""
    import deskhand.app.server  # noqa: F401 (declares every table)
    from deskhand.base.settings import load_settings
    from deskhand.operations.backup import restore as restore_backup

    restore_backup(load_settings(), file)
    echo(f"Restored {file}. Work that was unfinished goes on when the server starts.")


def rotate_key() -> None:
    """Encrypt the stored secrets with DESKHAND_NEW_SECRET_KEY, or with a new key file."""
    from deskhand.base.settings import load_settings
    from deskhand.operations import key_rotation

    retired = key_rotation.rotate_key(load_settings(), os.environ.get(key_rotation.NEW_KEY))
    if retired:
        echo(f"The key is replaced. Earlier backups need the old one, which is now {retired}.")
    else:
        echo("Now set DESKHAND_SECRET_KEY to the new key. Earlier backups need the old one.")

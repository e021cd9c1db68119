"""`deskhand doctor`, `backup`, `restore` and `rotate-key`."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from deskhand.base.errors import CallerError
from deskhand.cli.event_loop import run
from deskhand.cli.terminal import echo, safe_text, stdout

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}
_KEY_FITS = {
    True: "The secret key fits.",
    False: "The secret key that is set here does not fit. A restore needs the backup's own.",
    None: "No secret key is set here. A restore needs the one that the backup was made with.",
}
_HELD = {
    "writes": "Writes that staff have to settle, under Actions",
    "conversations": "Conversations that staff have to check, under Waiting",
    "replies": "Replies on messengers that are not sent again",
    "updates": "Updates from your backend that are not passed on again",
    "notifications": "Webhooks and alerts that can be resent from their log",
    "transcripts": "Conversations whose end tools will wait for staff when they close",
}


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


def restore(
    file: Annotated[Path, typer.Argument(help="What `deskhand backup` wrote.")],
    check: Annotated[
        bool, typer.Option("--check", help="Only verify the file. Nothing is changed.")
    ] = False,
    nothing_ran_since: Annotated[
        bool,
        typer.Option(
            "--nothing-ran-since",
            help="For a planned move: every server was stopped before the backup, and none has "
            "run since. Unfinished work then goes on, and is not held back for staff.",
        ),
    ] = False,
) -> None:
    """Fill an empty installation, on SQLite or PostgreSQL, from a backup."""
    import deskhand.app.server  # noqa: F401 (declares every table)
    from deskhand.base.settings import load_settings
    from deskhand.operations import backup as backups

    if check:
        checked = backups.check(load_settings(), file)
        _show_verified(file, checked.made_at)
        echo(_KEY_FITS[checked.key_fits], "" if checked.key_fits else "bold")
        return
    restored, held = backups.restore(load_settings(), file, nothing_ran_since=nothing_ran_since)
    _show_verified(file, restored.made_at)
    if held is None:
        echo(f"Restored {file}. Work that was unfinished goes on when the server starts.")
        return
    echo(f"Restored {file}.")
    _show_held(vars(held))


def _show_verified(file: Path, made_at: datetime | None) -> None:
    if made_at:
        echo(f"{file} is intact: its checksum matches. It is from {made_at:%Y-%m-%d %H:%M} UTC.")
    else:
        warning = "Only its structure could be checked, so a changed value may have gone unnoticed."
        echo(f"{file} has no checksum, like all backups of older versions. {warning}", "yellow")


def _show_held(counts: dict[str, int]) -> None:
    if not any(counts.values()):
        echo("It has no unfinished work, so nothing was held back.")
        return
    echo("Held back, because it may have been sent after the backup was made:", "bold")
    for kind, text in _HELD.items():
        if counts[kind]:
            echo(f"  {text}: {counts[kind]}")


def rotate_key() -> None:
    """Encrypt the stored secrets with DESKHAND_NEW_SECRET_KEY, or with a new key file."""
    from deskhand.base.settings import load_settings
    from deskhand.operations import key_rotation

    retired = key_rotation.rotate_key(load_settings(), os.environ.get(key_rotation.NEW_KEY))
    if retired:
        echo(f"The key is replaced. Earlier backups need the old one, which is now {retired}.")
    else:
        echo("Now set DESKHAND_SECRET_KEY to the new key. Earlier backups need the old one.")

"""`deskhand backup`, `restore` and `rotate-key`. Their imports are slow, so they come late."""

import os
from pathlib import Path
from typing import Annotated

import typer

from deskhand.cli.output import say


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
    say(f"Wrote {file}.")
    say(
        f"Keep the secret key too ({key}). It is not in the backup, and a restore needs it.", "bold"
    )


def restore(file: Annotated[Path, typer.Argument(help="What `deskhand backup` wrote.")]) -> None:
    """Fill an empty installation, on SQLite or PostgreSQL, from a backup."""
    import deskhand.app.server  # noqa: F401 (declares every table)
    from deskhand.base.settings import load_settings
    from deskhand.operations.backup import restore as restore_backup

    restore_backup(load_settings(), file)
    say(f"Restored {file}. Work that was unfinished goes on when the server starts.")


def rotate_key() -> None:
    """Encrypt the stored secrets with DESKHAND_NEW_SECRET_KEY, or with a new key file."""
    from deskhand.base.settings import load_settings
    from deskhand.operations import rotation

    retired = rotation.rotate_key(load_settings(), os.environ.get(rotation.NEW_KEY))
    if retired:
        say(f"The key is replaced. Earlier backups need the old one, which is now {retired}.")
    else:
        say("Now set DESKHAND_SECRET_KEY to the new key. Earlier backups need the old one.")

"""`deskhand reset-password`."""

import os
from contextlib import closing
from typing import Annotated

import typer

from deskhand.base.errors import Invalid
from deskhand.cli.options import (
    DEFAULT_HOST,
    DEFAULT_PORT,
    PASSWORD_VARIABLE,
)
from deskhand.cli.output import remark, say
from deskhand.cli.running import run


def reset_password(
    email: Annotated[str, typer.Option(help="The address with which the person signs in.")],
) -> None:
    """Print a one-time link with which someone chooses a new password.

    If DESKHAND_ADMIN_PASSWORD is set, that becomes the password instead.
    """
    # Slow to import.
    from deskhand.accounts.password_changes import reset_link, set_password
    from deskhand.accounts.passwords import NewPassword
    from deskhand.base.fields import validated
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings

    settings = load_settings()
    given = os.environ.get(PASSWORD_VARIABLE)
    try:
        new = validated(NewPassword, {"password": given}) if given else None
    except Invalid as error:
        raise Invalid(error.message, field=PASSWORD_VARIABLE) from None

    db, _ = open_installation(settings)
    with closing(db):
        if new:
            run(set_password(db, email, new))
            say(f"{email} now has the password in {PASSWORD_VARIABLE}, and was signed out.")
            return
        path = run(db.write(reset_link, email))
    remark(f"With this link, {email} chooses a new password. It works once, within an hour.")
    say((settings.public_url or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}") + path)
    if not settings.public_url:
        remark("If the server has another address, put that in, or set DESKHAND_PUBLIC_URL.")

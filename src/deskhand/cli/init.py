"""`deskhand init`."""

import json
import os
from contextlib import closing
from typing import Annotated

import typer

from deskhand.base.errors import Invalid
from deskhand.cli import keyboard
from deskhand.cli.options import (
    PASSWORD_VARIABLE,
    JsonOption,
)
from deskhand.cli.output import say
from deskhand.cli.running import run

_NEXT = """\
Next:
  deskhand serve   starts the server; sign in at http://127.0.0.1:8000
  deskhand chat    talks to an assistant here, and shows each call"""


def init(
    email: Annotated[str, typer.Option(help="The admin's e-mail address.")],
    account: Annotated[
        str, typer.Option(metavar="NAME", help="The business's name.")
    ] = "My business",
    as_json: JsonOption = False,
) -> None:
    """Add an account, its admin and an API token.

    The password comes from a prompt, or from DESKHAND_ADMIN_PASSWORD.
    """
    # Slow to import.
    from deskhand.accounts.roles import Actor
    from deskhand.accounts.signup import NewAccount, create_account
    from deskhand.accounts.tokens import NewToken, issue_token
    from deskhand.base.fields import validated
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings

    settings = load_settings()
    given = os.environ.get(PASSWORD_VARIABLE)
    values = {"email": email, "account": account, "password": given or _ask_for_password()}
    try:
        new = validated(NewAccount, values)
    except Invalid as error:
        password = PASSWORD_VARIABLE if given else "Password"
        source = password if error.field == "password" else f"--{error.field}"
        raise Invalid(error.message, field=source) from None

    # The data alone is opened, so that no model or provider key has to be there yet.
    db, _ = open_installation(settings)

    async def sign_up() -> tuple[int, str]:
        account_id = await create_account(db, new)
        first = NewToken(name="deskhand init", role="admin")
        by = Actor(account_id, "admin", "deskhand init")
        return account_id, (await db.write(issue_token, by, first)).token

    with closing(db):
        account_id, token = run(sign_up())
    if as_json:
        print(json.dumps({"account_id": account_id, "token": token}))
        return
    say(f"Added account {account_id}, {new.account}, with the admin {new.email}.")
    say(f"Its data is in {settings.data_dir}.\n")
    say(f"Admin token, shown only now: {token}\n", "bold")
    say(_NEXT)


def _ask_for_password() -> str:
    if not keyboard.is_terminal():
        raise Invalid(f"There is no terminal to ask for a password. Set {PASSWORD_VARIABLE}.")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))

"""`deskhand init`, `token` and `reset-password`."""

import json
import os
from contextlib import closing
from typing import Annotated

import typer

from deskhand.base.errors import Invalid
from deskhand.cli.event_loop import run
from deskhand.cli.options import DEFAULT_HOST, DEFAULT_PORT, AccountOption
from deskhand.cli.terminal import echo, echo_note, is_terminal

_JSON = typer.Option("--json", help="Print only account_id and token, as JSON.")
PASSWORD_VARIABLE = "DESKHAND_ADMIN_PASSWORD"
_NEXT = """\
Next:
  deskhand serve   starts the server; sign in at http://127.0.0.1:8000
  deskhand chat    talks to an assistant here, and shows each call"""


def init(
    email: Annotated[str, typer.Option(help="The admin's e-mail address.")],
    account: Annotated[
        str, typer.Option(metavar="NAME", help="The business's name.")
    ] = "My business",
    as_json: Annotated[bool, _JSON] = False,
) -> None:
    """Add an account, its admin and an API token.

    The password comes from a prompt, or from DESKHAND_ADMIN_PASSWORD.
    """
    from deskhand.accounts.roles import Actor
    from deskhand.accounts.signup import NewAccount, create_account
    from deskhand.accounts.tokens import NewToken, issue_token
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings
    from deskhand.base.validation import validated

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
    echo(f"Added account {account_id}, {new.account}, with the admin {new.email}.")
    echo(f"Its data is in {'PostgreSQL' if settings.database_url else settings.data_dir}.\n")
    echo(f"Admin token, shown only now: {token}\n", "bold")
    echo(_NEXT)


def _ask_for_password() -> str:
    if not is_terminal():
        raise Invalid(f"There is no terminal to ask for a password. Set {PASSWORD_VARIABLE}.")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def token(
    name: Annotated[str, typer.Option(help="Who or what the token is for.")],
    role: Annotated[str, typer.Option(help="admin, operator or backend.")] = "admin",
    account: AccountOption = None,
    as_json: Annotated[bool, _JSON] = False,
) -> None:
    """Issue an API token, also when the last one is lost or revoked."""
    from deskhand.accounts.roles import Actor
    from deskhand.accounts.tokens import NewToken, issue_token
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings
    from deskhand.base.validation import validated
    from deskhand.cli.selection import select_account

    settings = load_settings()
    try:
        new = validated(NewToken, {"name": name, "role": role})
    except Invalid as error:
        raise Invalid(error.message, field=f"--{error.field}") from None

    # The data alone is opened, so that no model or provider key has to be there.
    db, _ = open_installation(settings)

    async def issue() -> tuple[int, str]:
        by = Actor(await db.read(select_account, account), "admin", "deskhand token")
        return by.account_id, (await db.write(issue_token, by, new)).token

    with closing(db):
        account_id, issued = run(issue())
    if as_json:
        print(json.dumps({"account_id": account_id, "token": issued}))
        return
    echo(f"Added the {new.role} token {new.name} to account {account_id}.")
    echo(f"Token, shown only now: {issued}", "bold")


def reset_password(
    email: Annotated[str, typer.Option(help="The address with which the person signs in.")],
) -> None:
    """Print a one-time link with which someone chooses a new password.

    If DESKHAND_ADMIN_PASSWORD is set, that becomes the password instead.
    """
    from deskhand.accounts.passwords import NewPassword, issue_reset_link, set_password
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings
    from deskhand.base.validation import validated

    settings = load_settings()
    given = os.environ.get(PASSWORD_VARIABLE)
    new = validated(NewPassword, {"password": given}, field=PASSWORD_VARIABLE) if given else None

    db, _ = open_installation(settings)
    with closing(db):
        if new:
            run(set_password(db, email, new))
            echo(f"{email} now has the password in {PASSWORD_VARIABLE}, and was signed out.")
            return
        path = run(db.write(issue_reset_link, email))
    echo_note(f"With this link, {email} chooses a new password. It works once, within an hour.")
    echo((settings.public_url or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}") + path)
    if not settings.public_url:
        echo_note("If the server has another address, put that in, or set DESKHAND_PUBLIC_URL.")

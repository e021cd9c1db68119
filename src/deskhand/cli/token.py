"""`deskhand token`."""

import json
from contextlib import closing
from typing import Annotated

import typer

from deskhand.base.errors import Invalid
from deskhand.cli.options import (
    AccountOption,
    JsonOption,
)
from deskhand.cli.output import say
from deskhand.cli.running import run


def token(
    name: Annotated[str, typer.Option(help="Who or what the token is for.")],
    role: Annotated[str, typer.Option(help="admin, operator or backend.")] = "admin",
    account: AccountOption = None,
    as_json: JsonOption = False,
) -> None:
    """Issue an API token, also when the last one is lost or revoked."""
    # Slow to import.
    from deskhand.accounts.roles import Actor
    from deskhand.accounts.tokens import NewToken, issue_token
    from deskhand.base.fields import validated
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings
    from deskhand.cli.choosing import choose_account

    settings = load_settings()
    try:
        new = validated(NewToken, {"name": name, "role": role})
    except Invalid as error:
        raise Invalid(error.message, field=f"--{error.field}") from None

    # The data alone is opened, so that no model or provider key has to be there.
    db, _ = open_installation(settings)

    async def issue() -> tuple[int, str]:
        account_id = await db.read(choose_account, account)
        by = Actor(account_id, "admin", "deskhand token")
        return account_id, (await db.write(issue_token, by, new)).token

    with closing(db):
        account_id, issued = run(issue())
    if as_json:
        print(json.dumps({"account_id": account_id, "token": issued}))
        return
    say(f"Added the {new.role} token {new.name} to account {account_id}.")
    say(f"Token, shown only now: {issued}", "bold")

"""Selects the account and the assistant that a command is about."""

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.accounts.store import account_names
from deskhand.assistants.store import Assistant, create_assistant, get_assistant, list_assistants
from deskhand.base.errors import Invalid, NotFound
from deskhand.base.pagination import PageRequest
from deskhand.cli.terminal import echo_note
from deskhand.services import Services


def select_account(conn: sa.Connection, wanted: int | None) -> int:
    """Return the id of the wanted account, or of the only one."""
    names = account_names(conn)
    if not names:
        raise NotFound(
            "There is no account yet. Add one with `deskhand init --email you@example.com`, "
            "or try a sample business with `deskhand demo`."
        )
    if wanted in names:
        return wanted
    if wanted is None and len(names) == 1:
        return next(iter(names))
    cause = "There are several accounts." if wanted is None else f"There is no account {wanted}."
    raise Invalid(f"{cause} Choose from: {_listed(names)}.", field="--account")


async def select_assistant(app: Services, account_id: int, wanted: int | None) -> Assistant:
    """Return the wanted assistant, or the first. An account without any gets one."""
    if wanted is not None:
        return await app.db.read(get_assistant, app.vault, account_id, wanted)
    found = (await app.db.read(list_assistants, app.vault, account_id, PageRequest())).items
    if not found:
        by, values = Actor(account_id, "admin", "deskhand"), {"name": "Assistant"}
        new = await app.db.write(create_assistant, app.vault, app.models, by, values)
        echo_note(
            f"There was no assistant, so assistant {new.id} was added. It has all your tools."
        )
        return new
    if len(found) > 1:
        others = {each.id: each.definition.name for each in found[1:]}
        echo_note(f"Choose another assistant with --assistant: {_listed(others)}.")
    return found[0]


def _listed(names: dict[int, str]) -> str:
    return ", ".join(f"{number} ({name})" for number, name in names.items())

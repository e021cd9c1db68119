"""`deskhand chat`."""

from typing import Annotated

import typer

from deskhand.cli.options import (
    AccountOption,
    AskOption,
)
from deskhand.cli.output import remark
from deskhand.cli.running import run

_MAX_ID = 2**63 - 1


def chat(
    account: AccountOption = None,
    assistant: Annotated[
        int | None, typer.Option(metavar="ID", help="Default: the account's first assistant.")
    ] = None,
    questions: AskOption = None,
) -> None:
    """Talk to an assistant as a customer would, and see each call. The calls are real."""
    if assistant is not None and not 1 <= assistant <= _MAX_ID:
        raise typer.BadParameter("This is not an assistant's id.", param_hint="--assistant")
    if not run(_chat(account, assistant, questions or [])):
        raise typer.Exit(1)


async def _chat(account_id: int | None, assistant_id: int | None, questions: list[str]) -> bool:
    # Slow to import.
    from deskhand.app.wiring import open_services
    from deskhand.base.settings import load_settings
    from deskhand.cli.choosing import choose_account, choose_assistant
    from deskhand.cli.dialogue import Dialogue, checked_questions, quieten_log

    settings = load_settings()
    quieten_log(settings)
    messages = checked_questions(questions)
    async with open_services(settings) as app:
        account_id = await app.db.read(choose_account, account_id)
        assistant = await choose_assistant(app, account_id, assistant_id)
        dialogue = await Dialogue.begin(app, assistant)
        if messages:
            await dialogue.ask(messages)
        else:
            remark(f"You are talking to {assistant.definition.name}. Ctrl-D ends the chat.")
            await dialogue.converse()
        return dialogue.all_answered

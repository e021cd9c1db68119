"""`deskhand chat`."""

from typing import Annotated

import typer

from deskhand.cli.event_loop import run
from deskhand.cli.options import AccountOption, AskOption
from deskhand.cli.terminal import echo_note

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
    from deskhand.app.wiring import open_services
    from deskhand.base.settings import load_settings
    from deskhand.cli.selection import select_account, select_assistant
    from deskhand.cli.terminal_chat import TerminalChat, configure_quiet_log, validate_questions

    settings = load_settings()
    configure_quiet_log(settings)
    messages = validate_questions(questions)
    async with open_services(settings) as app:
        account_id = await app.db.read(select_account, account_id)
        assistant = await select_assistant(app, account_id, assistant_id)
        dialogue = await TerminalChat.begin(app, assistant)
        if messages:
            await dialogue.ask(messages)
        else:
            echo_note(f"You are talking to {assistant.definition.name}. Ctrl-D ends the chat.")
            await dialogue.converse()
        return dialogue.all_answered

"""The options and defaults that several commands share."""

from typing import Annotated

import typer

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000

AccountOption = Annotated[
    int | None, typer.Option(metavar="N", help="The account's id, if there are several.")
]
AskOption = Annotated[
    list[str] | None,
    typer.Option("--ask", metavar="TEXT", help="Ask this, print the answer and exit. Repeatable."),
]

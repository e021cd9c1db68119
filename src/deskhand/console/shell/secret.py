"""What is shown once, such as a new token. It travels in the form's answer, and in no address."""

from fastapi import Response
from fastapi.responses import JSONResponse

from deskhand.console.shell.context import RequestContext


def show_once(ctx: RequestContext, secret: str, title: str, advice: str) -> Response:
    """Answer a form with a secret, such as a new token, so that it appears in no URL.

    The page must load shell/secret.js, and have an element with the id "secret".
    """
    html = ctx.html("shell/secret.html", secret=secret, title=title, advice=advice)
    return JSONResponse({"secret": html})

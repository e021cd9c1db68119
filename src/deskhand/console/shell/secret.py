"""What is shown once, such as a new token. It travels in the form's answer, and in no address."""

from fastapi import Response
from fastapi.responses import JSONResponse

from deskhand.console.shell.visit import Visit


def show_once(visit: Visit, secret: str, title: str, advice: str) -> Response:
    """For a page that loads shell/secret.js and has an element with the id "secret"."""
    html = visit.html("shell/secret.html", secret=secret, title=title, advice=advice)
    return JSONResponse({"secret": html})

"""Helpers for routes that handle a form: reading its fields, and answering with a secret."""

from fastapi import Response
from fastapi.responses import JSONResponse
from starlette.datastructures import QueryParams

from deskhand.base.validation import M, validated
from deskhand.console.shell.context import RequestContext


async def parse_form(ctx: RequestContext, shape: type[M]) -> M:
    """Validate the submitted form as a model."""
    form = await ctx.form()
    return validated(shape, {name: form[name] for name in shape.model_fields if name in form})


def fields_under(prefix: str, form: QueryParams) -> dict[str, str]:
    """Return the filled fields whose names start with the prefix, by the rest of their names."""
    return {k.removeprefix(prefix): v for k, v in form.items() if k.startswith(prefix) and v}


def show_once(ctx: RequestContext, secret: str, title: str, advice: str) -> Response:
    """Answer a form with a secret, such as a new token, so that it appears in no URL.

    The page must load shell/secret.js, and have an element with the id "secret".
    """
    html = ctx.html("shell/secret.html", secret=secret, title=title, advice=advice)
    return JSONResponse({"secret": html})

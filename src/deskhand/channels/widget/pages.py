"""Renders the widget's pages, in the language that the website or the browser asks for."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib.resources import files

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from deskhand.assistants.definition import AssistantFields
from deskhand.base.jsontext import JsonObject
from deskhand.base.markdown import to_html
from deskhand.channels.store import Channel
from deskhand.channels.widget.texts import load_texts
from deskhand.conversations.attachments import MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES
from deskhand.language.tags import (
    base_language,
    language_in_force,
    normalize_tag,
    supported_language,
)

_TEMPLATES = Environment(
    loader=PackageLoader("deskhand.channels.widget"), autoescape=True, undefined=StrictUndefined
)
# Files are fetched with the visitor's token, and shown from memory.
_POLICY = (
    "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors"
)
_LIMITS = {"files": MAX_FILES, "fileBytes": MAX_FILE_BYTES, "totalBytes": MAX_TOTAL_BYTES}


@cache
def static_version() -> str:
    """Return a digest of the frame's files. Under it, browsers may keep them from page to page."""
    folder = files("deskhand.channels.widget") / "static"
    contents = sorted(each.read_bytes() for each in folder.iterdir())
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


def language_hint(request: Request, of_website: str | None = None) -> str | None:
    """Return the first of the website's and the browser's languages that we speak, or any first."""
    accepted = [
        part.partition(";") for part in request.headers.get("accept-language", "").split(",")
    ]
    tags = [of_website or "", *(tag for tag, _, weight in accepted if weight.strip() != "q=0")]
    codes = []
    for tag in tags:
        with suppress(ValueError):  # such as "*"
            codes.append(normalize_tag(base_language(tag)))
    return supported_language(*codes) or next(iter(codes), None)


def wording(assistant: AssistantFields, wanted: str | None) -> JsonObject:
    """Return all that the frame says by itself. Only the greeting can be outside `LANGUAGES`."""
    language = language_in_force(wanted, assistant.language)
    greeting = to_html(assistant.greeting_in(wanted))
    return {"language": language, "texts": load_texts(language), "greeting": greeting}


def frame(
    widget: Channel, assistant: AssistantFields, language: str | None, *, alone: bool = False
) -> Response:
    """Render the chat: for a website's frame, or `alone` as a page that nobody may frame."""
    origins = [] if alone else widget.config["allowed_origins"]
    settings = {
        "path": f"/widget/{widget.token}",
        "origins": origins,
        "alone": alone,
        "limits": _LIMITS,
    }
    context = {"name": assistant.name, "settings": settings, **wording(assistant, language)}
    return _render("frame.html", context, ["'none'"] if alone else ["'self'", *origins])


def preview(widget: Channel, language: str) -> Response:
    context = {"channel": widget.token, "language": language, "texts": load_texts(language)}
    return _render("preview.html", context, ["'self'"])


def unavailable(language: str) -> Response:
    context = {"language": language, "texts": load_texts(language)}
    return _render("unavailable.html", context, ["'none'"], status=404)


def _render(
    template: str, context: JsonObject, ancestors: list[str], status: int = 200
) -> Response:
    headers = {
        "Content-Security-Policy": " ".join([_POLICY, *ancestors]),
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
    }
    static = f"/widget/static/{static_version()}"
    html = _TEMPLATES.get_template(template).render(context, static=static)
    return HTMLResponse(html, status, headers)

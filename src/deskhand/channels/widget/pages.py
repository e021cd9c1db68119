"""Serves the widget's loader, its frame and the preview page."""

from pathlib import Path

from babel import negotiate_locale
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from deskhand.assistants.store import fields_of
from deskhand.base.markdown import to_html
from deskhand.channels.widget.access import App, Widget
from deskhand.channels.widget.texts import TEXTS

router = APIRouter()

_FILES = StaticFiles(directory=Path(__file__).with_name("static"))
_TEMPLATES = Environment(
    loader=PackageLoader("deskhand.channels.widget"), autoescape=True, undefined=StrictUndefined
)
_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'"


@router.get("/widget.js")
async def loader(request: Request) -> Response:
    return await static_file(request, "loader.js")


@router.get("/widget/static/{name}")
async def static_file(request: Request, name: str) -> Response:
    response = await _FILES.get_response(name, request.scope)
    response.headers["Cache-Control"] = "no-cache"  # checked each time, so that an upgrade shows
    return response


@router.get("/widget/{channel}")
async def frame(app: App, widget: Widget, request: Request) -> Response:
    assistant = await app.db.read(fields_of, widget.assistant_id)
    origins = widget.config["allowed_origins"]
    greeting = Markup(to_html(assistant.greeting or ""))
    return _page(request, "frame.html", origins, name=assistant.name, greeting=greeting)


@router.get("/widget/{channel}/preview")
async def preview(widget: Widget, request: Request) -> Response:
    return _page(request, "preview.html", [], channel=widget.token)


def _page(request: Request, template: str, origins: list[str], **context: str) -> Response:
    accepted = request.headers.get("accept-language", "").split(",")
    wanted = [part.partition(";")[0].strip() for part in accepted]
    language = (negotiate_locale(wanted, list(TEXTS), sep="-") or "en").lower()
    html = _TEMPLATES.get_template(template).render(
        context, language=language, texts=TEXTS[language], origins=origins
    )
    headers = {
        "Content-Security-Policy": " ".join([f"{_POLICY}; frame-ancestors 'self'", *origins]),
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
    }
    return HTMLResponse(html, headers=headers)

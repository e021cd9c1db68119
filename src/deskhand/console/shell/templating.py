"""Sets up Jinja. The template "tools/list.html" is the file tools/templates/list.html."""

import json
import math
from datetime import datetime
from functools import cache, partial

from babel.numbers import format_decimal, format_percent
from jinja2 import Environment, FileSystemLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

from deskhand.base.markdown import plain_to_html, to_html
from deskhand.base.request_body import MEGABYTE
from deskhand.console.shell.by_language import language_name, other_languages
from deskhand.console.shell.translation import CONSOLE_DIR, translate, translate_message
from deskhand.language.tags import LANGUAGES


@cache
def environment(language: str) -> Environment:
    folders = {path.parent.name: FileSystemLoader(path) for path in CONSOLE_DIR.glob("*/templates")}
    env = Environment(
        loader=PrefixLoader(folders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    env.globals |= {"_": partial(translate, language), "language": language}
    env.globals |= {"LANGUAGES": LANGUAGES, "other_languages": partial(other_languages, language)}
    env.filters |= {
        "message": partial(translate_message, language),
        "number": partial(format_decimal, locale=language),
        "percent": partial(format_percent, locale=language),
        "file_size": partial(_file_size, language),
        "language_name": partial(language_name, in_language=language),
        "markdown": lambda text: Markup(to_html(text)),
        "plain": lambda text: Markup(plain_to_html(text)),
        "pretty": partial(json.dumps, indent=2, ensure_ascii=False),
        "time": _time,
    }
    return env


def _file_size(language: str, size: int) -> str:
    amount, unit = (math.ceil(size / 1024), "KB") if size < MEGABYTE else (size / MEGABYTE, "MB")
    return f"{format_decimal(amount, '#,##0.#', locale=language)} {unit}"


def _time(moment: datetime, style: str = "short") -> Markup:
    """Render a time, which the browser shows in its zone as "short", "full", "clock" or "ago"."""
    element = Markup('<local-time datetime="{}" data-style="{}">{}</local-time>')
    return element.format(moment.isoformat(), style, f"{moment:%Y-%m-%d %H:%M} UTC")

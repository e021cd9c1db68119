"""Renders a request's body. It is always JSON, in the shape that the admin gave it."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import parse_json
from deskhand.tools.templates.body_check import check_can_be_json
from deskhand.tools.templates.errors import RenderError
from deskhand.tools.templates.json_writer import JsonWriter
from deskhand.tools.templates.template import Template
from deskhand.tools.templates.tracking import tracked_in_body


class BodyTemplate(Template):
    def __init__(self, source: str, names: Collection[str]) -> None:
        super().__init__(source, names, tracked_in_body)
        check_can_be_json(self._parsed, source)

    def render(self, values: Mapping[str, Any]) -> str:
        writer = JsonWriter()
        pieces = self._run(values).pieces
        with self._as_render_error():
            for piece in pieces:
                writer.write(piece)
        body = writer.text()
        try:
            parse_json(body)
        except Invalid as error:
            raise RenderError(
                f"With these values the request template gives no usable body. {error.message}"
            ) from None
        json.loads(body, object_pairs_hook=_refuse_repeated_keys)
        return body


def _refuse_repeated_keys(members: list[tuple[str, object]]) -> None:
    """Refuse a repeated key, by which a value could override a member that the admin fixed."""
    for key, count in Counter(key for key, _ in members).items():
        if count > 1:
            raise RenderError(f"The request body would have the key '{key[:100]}' twice.")

"""A call's arguments, sorted by where they travel and under the API's own names."""

from typing import Any

from deskhand.base.jsontext import JsonObject
from deskhand.tools.http import styles
from deskhand.tools.placement import Place
from deskhand.tools.stored import ReadyTool
from deskhand.tools.templates import RenderError


class Placed:
    """A call's arguments, sorted by where they go in the request, under the API's own names."""

    def __init__(self, tool: ReadyTool, values: JsonObject) -> None:
        self._tool = tool
        self._values = values
        in_query = tool.definition.http_method in ("GET", "DELETE")
        self.automatic_location = "query" if in_query else "body"

    def located_in(self, location: str) -> list[tuple[str, Any, Place | None]]:
        """Return each argument's name, value and place. An automatic one has no place."""
        places = self._tool.compiled.places
        return [
            (self._name(parameter), value, places.get(parameter))
            for parameter, value in self._values.items()
            if self._location(parameter) == location
        ]

    def pairs(self, location: str) -> list[styles.Pair]:
        """Return the encoded pairs. No key of an exploded object may pose as a parameter."""
        parameters = {*self._tool.compiled.names, *self._values}
        declared = {self._name(each) for each in parameters if self._location(each) == location}
        pairs = []
        for name, value, place in self.located_in(location):
            if value is None:
                continue
            if place is None or (location == "body" and not (place.style or place.whole)):
                pairs += styles.plain_pairs(name, value)
                continue
            for key, text in styles.as_pairs(name, value, place):
                if key != name and {key, key.partition("[")[0]} & (declared - {name}):
                    raise RenderError(f"'{name}' may not have the key '{key}'.")
                pairs.append((key, text))
        return pairs

    def _name(self, parameter: str) -> str:
        place = self._tool.compiled.places.get(parameter)
        return (place and place.name) or parameter

    def _location(self, parameter: str) -> str | None:
        compiled = self._tool.compiled
        if place := compiled.places.get(parameter):
            return place.location
        is_sent = self._tool.definition.send_arguments and compiled.body is None
        is_automatic = is_sent and parameter not in compiled.url.variables
        return self.automatic_location if is_automatic else None

"""Says where in the request a parameter goes, in OpenAPI's terms, and validates that."""

import re
from collections.abc import Collection, Mapping
from typing import Literal

from pydantic import ConfigDict, Field

from deskhand.base.errors import Invalid
from deskhand.base.validation import Input, Line
from deskhand.tools.fields.credentials import check_header_name

_PAIR_STYLES = ("form", "spaceDelimited", "pipeDelimited", "tabDelimited", "deepObject", "json")
_TEXT_STYLES = ("spaceDelimited", "pipeDelimited", "tabDelimited", "json")
# The first is the default.
STYLES = {
    "path": ("simple", "label", "matrix", *_TEXT_STYLES),
    "query": _PAIR_STYLES,
    "header": ("simple", *_TEXT_STYLES),
    "cookie": ("form", "json"),
    "body": _PAIR_STYLES,
}
# These say who calls or what the body is, or make a proxy or framework choose another route.
_FORBIDDEN_HEADER = re.compile(
    r"authorization|proxy-.*|cookie|content-type|x-signature|forwarded|x-forwarded-.*|x-real-ip"
    r"|x-(http-)?method(-override)?|x-(original|rewrite)-ur[il]"
)
_COOKIE_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


class Place(Input):
    model_config = ConfigDict(serialize_by_alias=True)

    location: Literal["path", "query", "header", "cookie", "body"] = Field(alias="in")
    name: Line | None = None  # the API's name for it, if that is another
    style: str | None = None
    explode: bool | None = None  # None: for the style form
    whole: bool = False  # the value is the body, and not one of its fields


def check_place(place: Place, parameter: str) -> None:
    field, name = f"placement.{parameter}", place.name or parameter
    styles = STYLES[place.location]
    if place.style and place.style not in styles:
        message = f"A {place.location} parameter's style is one of {', '.join(styles)}."
        raise Invalid(message, field=field)
    if place.whole and place.location != "body":
        raise Invalid('Only a parameter with "in": "body" can be whole.', field=field)
    if place.location == "cookie" and not _COOKIE_NAME.fullmatch(name):
        raise Invalid("A cookie's name has letters, digits, '_' and '-'.", field=field)
    if place.location == "header":
        check_header_name(name, field)
        if _FORBIDDEN_HEADER.fullmatch(wire_key("header", name)[1]):
            raise Invalid(f"The header {name} cannot be a parameter.", field=field)


def check_places(places: Mapping[str, Place], fixed: Collection[tuple[str, str]]) -> None:
    """Refuse places that collide. `fixed` has each credential's and fixed header's `wire_key`."""
    taken = set(fixed)
    for parameter, place in places.items():
        check_place(place, parameter)
        name = place.name or parameter
        key = wire_key(place.location, name)
        if key in taken:
            message = f"The {place.location} already has {name}. Remove one of the two."
            raise Invalid(message, field=f"placement.{parameter}")
        taken.add(key)
    in_body = [place for place in places.values() if place.location == "body"]
    if len(in_body) > 1 and any(place.whole for place in in_body):
        raise Invalid("If a parameter is the whole body, no other can be in it.", field="placement")


def wire_key(location: str, name: str) -> tuple[str, str]:
    """Return a key that is equal for names that a backend cannot tell apart."""
    return location, name.lower().replace("_", "-") if location == "header" else name

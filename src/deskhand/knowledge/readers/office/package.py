"""Opens the XML parts of an Office file, which is a ZIP archive, and follows their relations."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias
from urllib.parse import unquote

from lxml import etree

Element: TypeAlias = Any  # lxml has no types

_RELATIONS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_STRICT_RELATIONS = "{http://purl.oclc.org/ooxml/officeDocument/relationships}"
_SAFE = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}
_PUBLIC_ADDRESS = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE)


class Package:
    def __init__(self, data: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        self._parts = {
            unquote(name).replace("\\", "/").lower(): Part(self, name)
            for name in self.archive.namelist()
        }

    def get(self, name: str) -> "Part | None":
        return self._parts.get(unquote(name).lower())

    def main_part(self, usual_name: str) -> "Part":
        """Return the document, presentation or workbook."""
        return Part(self, "").first("officeDocument") or self._parts[usual_name]


@dataclass(frozen=True)
class _Relation:
    kind: str
    target: str


@dataclass(eq=False)
class Part:
    package: Package
    name: str

    @cached_property
    def root(self) -> Element:
        with self.package.archive.open(self.name) as file:
            return etree.parse(file, etree.XMLParser(**_SAFE)).getroot()

    def stream(self, *tags: str) -> Iterator[Element]:
        """Yield the elements with these tags as they end, and free each one afterwards."""
        with self.package.archive.open(self.name) as file:
            for _, element in etree.iterparse(file, tag=tags, **_SAFE):
                yield element
                element.clear()
                previous = element.getprevious()
                if previous is not None and previous.tag == element.tag:
                    element.getparent().remove(previous)

    def related(self, kind: str) -> list["Part"]:
        """Return the parts of a kind, such as "styles", that this one refers to."""
        found = (self._resolve(each) for each in self._relations.values() if each.kind == kind)
        return [part for part in found if part]

    def first(self, kind: str) -> "Part | None":
        return next(iter(self.related(kind)), None)

    def follow(self, element: Element, attribute: str = "id") -> "Part | None":
        """Return the part that an element refers to."""
        relation = self._relation(element, attribute)
        return self._resolve(relation) if relation else None

    def link(self, element: Element, anchor: str | None = None) -> str | None:
        """Return the public address that an element refers to."""
        relation = self._relation(element, "id")
        return public_address(relation.target, anchor) if relation else None

    def _relation(self, element: Element, attribute: str) -> _Relation | None:
        if element is None:
            return None
        id = element.get(_RELATIONS + attribute) or element.get(_STRICT_RELATIONS + attribute)
        return self._relations.get(id)

    def _resolve(self, relation: _Relation) -> "Part | None":
        path = posixpath.join("/", posixpath.dirname(self.name.replace("\\", "/")), relation.target)
        return self.package.get(posixpath.normpath(path).lstrip("/"))

    @cached_property
    def _relations(self) -> dict[str, _Relation]:
        folder, name = posixpath.split(self.name.replace("\\", "/"))
        part = self.package.get(posixpath.join(folder, "_rels", f"{name}.rels"))
        return {
            each.get("Id"): _Relation(each.get("Type", "").split("/")[-1], each.get("Target", ""))
            for each in (part.stream("{*}Relationship") if part else ())
        }


def public_address(address: str, anchor: str | None = None) -> str | None:
    """Return a link's address, or None if it leads to a place in the file or on someone's disk."""
    address = address.strip()
    if address.lower().startswith("www."):
        address = f"https://{address}"
    if not _PUBLIC_ADDRESS.match(address):
        return None
    return f"{address}#{anchor}" if anchor else address


def local_name(element: Element) -> str:
    """Return a tag without its namespace, which differs in the "strict" variant of each format."""
    return str(element.tag).rpartition("}")[2]


def find(element: Element, path: str) -> Element:
    """Return the element at a path of local names, such as "pPr/numPr", or None."""
    for name in path.split("/"):
        if element is None:
            break
        element = next(element.iterchildren("{*}" + name), None)
    return element


def children(element: Element, *names: str) -> list[Element]:
    return [] if element is None else list(element.iterchildren(*("{*}" + n for n in names)))


def attribute(element: Element, name: str = "val", default: str = "") -> str:
    """Return an attribute, which Word puts in the element's namespace and the others in none."""
    if element is None:
        return default
    value = element.get(name)
    if value is None:
        value = element.get(element.tag[: element.tag.find("}") + 1] + name, default)
    return str(value)


def integer(element: Element, name: str = "val", default: int = 0) -> int:
    try:
        return int(float(attribute(element, name)))
    except (ValueError, OverflowError):
        return default


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")


def is_on(element: Element) -> bool:
    """Return whether a switch such as <b/> is there and not turned off."""
    return element is not None and is_true(attribute(element, default="1"))


def chosen(alternatives: Element) -> Element:
    """Return one branch of an AlternateContent, as the others repeat it for older programs."""
    return alternatives[0] if len(alternatives) else alternatives

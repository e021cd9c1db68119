"""Loads a configuration file into entries. Their fields are validated when they are applied."""

import os
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from deskhand.base import yamltext
from deskhand.base.errors import CallerError, Invalid, TooLarge
from deskhand.base.jsontext import JsonObject
from deskhand.base.request_body import MEGABYTE
from deskhand.base.validation import validated
from deskhand.import_export.configuration import variables
from deskhand.import_export.configuration.schema import BY_NAME, SECTIONS, VERSION, FileFields
from deskhand.import_export.configuration.variables import map_strings, walk_strings
from deskhand.knowledge.definition import Upload
from deskhand.knowledge.readers import MAX_FILE_BYTES, check_readable

MAX_BYTES = 500 * MEGABYTE  # it may have every uploaded file embedded


@dataclass(frozen=True)
class YamlSource:
    """A parsed YAML file that knows the line of each value."""

    name: str
    document: yamltext.YamlDocument = field(repr=False)

    @classmethod
    def parse(cls, name: str, data: bytes) -> Self:
        try:
            return cls(name, yamltext.parse_yaml_with_lines(data))
        except Invalid as error:
            raise Invalid(error.message, field=name) from None

    def error_at(self, message: str, *path: str | int) -> Invalid:
        """Return an error that names the file, the line and the field at `path`."""
        place = f"{self.name}, line {self.document.line_of(*path)}"
        named = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
        return Invalid(message, field=f"{place}, {named[1:]}" if path else place)


@dataclass(frozen=True)
class ConfigEntry:
    """One item of a section, such as one tool."""

    source: YamlSource
    place: yamltext.Path
    values: JsonObject = field(repr=False)  # with the variables filled in
    variables: dict[yamltext.Path, list[str]]  # where it uses any
    unset: dict[yamltext.Path, list[str]]
    upload: Upload | None = field(default=None, repr=False)

    @contextmanager
    def locate_errors(self) -> Iterator[None]:
        """Add the entry's line to any error that is raised within."""
        try:
            yield
        except CallerError as error:
            raise self.source.error_at(error.message, *self.place, *field_path(error)) from None


def field_path(error: CallerError) -> list[str | int]:
    """Return an error's field as a path: "tools.0.slug" gives ["tools", 0, "slug"]."""
    parts = error.field.split(".") if error.field else []
    return [int(part) if part.isdecimal() else part for part in parts]


@dataclass(frozen=True)
class Configuration:
    name: str
    sections: dict[str, list[ConfigEntry]]  # only those that the file has


def read(file: Path, env: Mapping[str, str] = os.environ) -> Configuration:
    """Load a configuration and the files that it names. An empty variable counts as unset."""
    source = YamlSource.parse(file.name, _read_bytes(file, MAX_BYTES))
    load = partial(_load_entry, source, env, file.parent)
    sections = {
        name: [load((name, position), values) for position, values in enumerate(entries)]
        for name, entries in _sections(source).items()
    }
    return Configuration(file.name, sections)


def _sections(source: YamlSource) -> dict[str, list[object]]:
    top = source.document.value
    if not isinstance(top, dict) or "version" not in top:
        raise source.error_at(f"This is no Deskhand configuration. One has `version: {VERSION}`.")
    if str(top["version"]) != str(VERSION):
        message = f"This Deskhand reads version {VERSION} alone. A newer file needs an upgrade."
        raise source.error_at(message, "version")
    sections = {name: entries or [] for name, entries in top.items() if name != "version"}
    for name, entries in sections.items():
        if name not in SECTIONS:
            raise source.error_at(f"There is no such section. Use: {', '.join(SECTIONS)}.", name)
        if not isinstance(entries, list):
            raise source.error_at("Give a list, in which each entry starts with a dash.", name)
    return sections


def _load_entry(
    source: YamlSource, env: Mapping[str, str], folder: Path, place: yamltext.Path, values: object
) -> ConfigEntry:
    if not isinstance(values, dict):
        raise source.error_at("Give its fields, each as `field: value`.", *place)
    for name, (instead, _) in BY_NAME.items():
        if name in values:
            raise source.error_at(f"A file has no ids. Use `{instead}` with names.", *place, name)
    used = {
        path: names for path, text in walk_strings(values) if (names := variables.names_in(text))
    }
    unset = {
        path: missing
        for path, names in used.items()
        if (missing := [name for name in names if not env.get(name)])
    }
    values = map_strings(values, lambda _, text: variables.expand(text, env))
    entry = ConfigEntry(source, place, values, used, unset)
    if place[0] != "knowledge" or unset:
        return entry
    about_file = {name: values.pop(name) for name in FileFields.model_fields if name in values}
    with entry.locate_errors():
        return replace(entry, upload=_load_upload(validated(FileFields, about_file), folder))


def _load_upload(fields: FileFields, folder: Path) -> Upload | None:
    if fields.file and fields.base64:
        raise Invalid("Give only one of file and base64.", field="base64")
    if fields.base64 and not fields.file_name:
        raise Invalid("This is required with base64.", field="file_name")
    try:
        if fields.file:
            path = Path(fields.file.replace("\\", "/"))
            name, content = path.name, _read_bytes(_resolve_inside(folder, path), MAX_FILE_BYTES)
        elif fields.base64:
            name, content = "", _decode_base64(fields.base64)
        elif fields.file_name or fields.content_type:
            raise Invalid("This is required with file_name or content_type.")
        else:
            return None
        upload = Upload(fields.file_name or name, content, fields.content_type)
        check_readable(upload.content, upload.name, upload.content_type)
    except CallerError as error:
        raise Invalid(error.message, field="base64" if fields.base64 else "file") from None
    return upload


def _decode_base64(text: str) -> bytes:
    try:
        return b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise Invalid("This is not valid Base64.") from None


def _resolve_inside(folder: Path, path: Path) -> Path:
    """Resolve a path that must stay inside `folder`, also after following links."""
    if "\0" not in str(path) and not path.is_absolute():
        real = Path(os.path.realpath(folder / path))
        if real.is_relative_to(folder.resolve()):
            return real
    raise Invalid("Give a relative path that stays inside the configuration's folder.")


def _read_bytes(file: Path, limit: int) -> bytes:
    try:
        if file.stat().st_size > limit:
            raise TooLarge(f"{file.name} is larger than {limit // MEGABYTE} MB.")
        return file.read_bytes()
    except OSError as error:
        raise Invalid(f"{file} cannot be read: {error.strerror}.") from None

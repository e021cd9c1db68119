"""Writes an account's configuration file, with a variable in place of each secret."""

import re
from base64 import encodebytes
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import sqlalchemy as sa

from deskhand.base.files import load_file
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.base.yamltext import Path
from deskhand.import_export.configuration import variables
from deskhand.import_export.configuration.schema import SECTIONS, VERSION
from deskhand.import_export.configuration.sections import IN_ORDER, Resource
from deskhand.import_export.configuration.yaml_writer import to_yaml

_UNFIT_FOR_A_PATH = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_MAX_NAME_BYTES = 200


@dataclass
class Export:
    text: str = ""
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # by relative path
    variables: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def export(conn: sa.Connection, vault: Vault, account_id: int, folder: str | None) -> Export:
    """Export an account. Uploaded files are referred to inside `folder`, or else embedded."""
    out = Export()
    top: JsonObject = {"version": VERSION} | {name: [] for name in SECTIONS}
    for section in (each(conn, vault, account_id) for each in IN_ORDER):
        for resource in section.resources():
            values = resource.values
            if "file" in values:
                content = load_file(conn, resource.record.file_token).content
                values = _with_file(out, values, content, folder)
            if section.key == "channels" and "assistant" not in values:
                out.warnings.append(f'The assistant of the channel "{resource.name}" was deleted.')
            top[section.key].append(_with_variables(out, section.noun, resource, values))
    out.text = to_yaml(top)
    return out


def _with_variables(out: Export, noun: str, resource: Resource, values: JsonObject) -> Any:
    def written(path: Path, text: str) -> str:
        if path not in resource.secrets:
            return variables.escape(text)
        out.variables.append(variables.make_name(noun, resource.name, path, out.variables))
        return f"${{{out.variables[-1]}}}"

    return variables.map_strings(values, written)


def _with_file(out: Export, values: JsonObject, content: bytes, folder: str | None) -> JsonObject:
    if folder is None:
        rest = {name: value for name, value in values.items() if name != "file"}
        return rest | {"base64": encodebytes(content).decode()}
    name = _UNFIT_FOR_A_PATH.sub("_", values["file_name"]).encode()[-_MAX_NAME_BYTES:]
    safe = name.decode(errors="ignore").strip(". ") or "file"
    taken = {path.casefold() for path in out.files}
    paths = (f"{folder}/{n}-{safe}" if n > 1 else f"{folder}/{safe}" for n in count(1))
    path = next(path for path in paths if path.casefold() not in taken)
    out.files[path] = content
    values = values | {"file": path}
    if path == f"{folder}/{values['file_name']}":
        del values["file_name"]
    return values

"""From an account to its file."""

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
from deskhand.portability.configuration.schema import SECTIONS, VERSION
from deskhand.portability.configuration.sections import IN_ORDER
from deskhand.portability.configuration.sections.seam import Thing
from deskhand.portability.configuration.variables import escaped, name_for, with_texts
from deskhand.portability.configuration.yaml_style import to_yaml

_UNFIT_FOR_A_PATH = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_MAX_NAME_BYTES = 200


@dataclass
class Export:
    text: str = ""
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # by relative path
    variables: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def export(conn: sa.Connection, vault: Vault, account_id: int, folder: str | None) -> Export:
    """Uploaded files are named inside `folder`. Without one they are embedded."""
    made = Export()
    top: JsonObject = {"version": VERSION} | {name: [] for name in SECTIONS}
    for section in (each(conn, vault, account_id) for each in IN_ORDER):
        for thing in section.things():
            values = thing.values
            if "file" in values:
                content = load_file(conn, thing.record.file_token).content
                values = _with_file(made, values, content, folder)
            if section.key == "channels" and "assistant" not in values:
                made.warnings.append(f'The assistant of the channel "{thing.name}" was deleted.')
            top[section.key].append(_with_variables(made, section.noun, thing, values))
    made.text = to_yaml(top)
    return made


def _with_variables(made: Export, noun: str, thing: Thing[Any], values: JsonObject) -> Any:
    def written(path: Path, text: str) -> str:
        if path not in thing.secrets:
            return escaped(text)
        made.variables.append(name_for(noun, thing.name, path, made.variables))
        return f"${{{made.variables[-1]}}}"

    return with_texts(values, written)


def _with_file(made: Export, values: JsonObject, content: bytes, folder: str | None) -> JsonObject:
    if folder is None:
        rest = {name: value for name, value in values.items() if name != "file"}
        return rest | {"base64": encodebytes(content).decode()}
    name = _UNFIT_FOR_A_PATH.sub("_", values["file_name"]).encode()[-_MAX_NAME_BYTES:]
    safe = name.decode(errors="ignore").strip(". ") or "file"
    taken = {path.casefold() for path in made.files}
    paths = (f"{folder}/{n}-{safe}" if n > 1 else f"{folder}/{safe}" for n in count(1))
    path = next(path for path in paths if path.casefold() not in taken)
    made.files[path] = content
    values = values | {"file": path}
    if path == f"{folder}/{values['file_name']}":
        del values["file_name"]
    return values

"""Hides the keys that past versions hold in fields which all staff may read."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.tools import url_keys
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.http.redaction import REDACTED, Redactor, credentials
from deskhand.tools.samples import constants
from deskhand.versions.snapshot import Snapshot

_SHORTEST_SECRET = 8  # a shorter one could be a word of any text, whose gap would give it away
_COOKIE_VALUE = re.compile(r"=([^;\s]+)")


class HistoryRedactor:
    """Hides the keys that past versions hold in fields which all staff may read.

    What is a secret in one version is hidden in all, unless the present one shows it.
    """

    def __init__(self, newest_first: Sequence[Snapshot]) -> None:
        self._present = newest_first[0]
        self._secrets = {secret for each in newest_first for secret in _secrets_in(each) if secret}
        in_the_open = compact_json(self._present.fields)
        self._redactor = Redactor(
            each
            for each in self._secrets
            if len(each) >= _SHORTEST_SECRET and each not in in_the_open
        )

    def fields_of(self, snapshot: Snapshot) -> JsonObject:
        fields = dict(snapshot.fields)
        if url := fields.get("url"):  # a document's. A tool's is stored with its keys masked.
            fields["url"] = masked_url(url)
        # A constant is hidden whole, so its length does not matter.
        hidden = self._secrets - {*_constants(self._present).values()}
        for name, value in _constants(snapshot).items():
            if value in hidden:
                fields["bound"] = fields["bound"] | {name: REDACTED}
        return {name: self._redactor.value(value) for name, value in fields.items()}


def masked_url(url: str) -> str:
    return url_keys.take_out(url, {})[0]


def _secrets_in(snapshot: Snapshot) -> Iterator[str]:
    if url := snapshot.fields.get("url"):
        for name, key in url_keys.take_out(url, {})[1].items():
            if not url_keys.may_be_a_word(name, key):
                yield from (key, unquote(key))
    if snapshot.kind != "tool":
        yield from filter(None, snapshot.secrets.values())
        return
    tool = ToolDefinition.model_construct(**snapshot.values)
    yield from credentials(tool)
    for value in tool.headers.values():  # operators may read none, whatever its name
        yield from (value, value.rpartition(" ")[2], *_COOKIE_VALUE.findall(value))
    for name, value in _constants(snapshot).items():
        if url_keys.is_key(name, value) and not url_keys.may_be_a_word(name, value):
            yield value


def _constants(snapshot: Snapshot) -> dict[str, str]:
    return {name: str(value) for name, value in constants(snapshot.fields.get("bound", {})).items()}

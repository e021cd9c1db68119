"""Fingerprints of credentials, with which a scenario notices a changed one without holding it.

A fingerprint is an HMAC under a random key that is sealed in the installation. Without that key,
nobody can try guesses against it, however weak the credential is.
"""

import hmac
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from deskhand.base.jsontext import compact_json
from deskhand.scenarios.recorder.masks import SECRET_NAME
from deskhand.tools import credentials
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.samples import constants

_NOT_SECRET = ("auth_config.name", "auth_config.location")  # which shows them in clear
_RANDOM = re.compile(
    r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{16,}"
    r"|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
)
_FIXED_FIELD = re.compile(r'"([^"]{1,100})"\s*:\s*"([^"{]+)"')


@dataclass(frozen=True)
class Fingerprints:
    key: bytes = field(repr=False)
    account_id: int

    def of(self, definition: ToolDefinition) -> dict[str, str]:
        """Return a fingerprint for each credential and fixed header, by its field."""
        secrets = {**dict(_credentials(definition)), **inline_secrets(definition)}
        return {name: f"{self._key_id}-{self._mac(value)[:12]}" for name, value in secrets.items()}

    def can_check(self, fingerprint: str) -> bool:
        """Return whether a fingerprint was made for this account of this installation."""
        return fingerprint.startswith(f"{self._key_id}-")

    @property
    def _key_id(self) -> str:
        return f"k{self._mac(None)[:7]}"

    def _mac(self, value: object) -> str:
        return hmac.digest(
            self.key, compact_json([self.account_id, value]).encode(), "sha256"
        ).hex()


def inline_secrets(definition: ToolDefinition) -> dict[str, list[str]]:
    """Return what looks like a key in the fields that are not sealed, such as a webhook's path."""
    path = definition.endpoint_url.partition("//")[2].partition("/")[2]
    template = definition.request_template or ""
    fixed = {name: str(value) for name, value in constants(definition.bound).items()}
    found = {
        "endpoint_url": _RANDOM.findall(path),
        "request_template": _RANDOM.findall(template)
        + [value for name, value in _FIXED_FIELD.findall(template) if SECRET_NAME.search(name)],
        "bound": [v for name, v in fixed.items() if SECRET_NAME.search(name) or _RANDOM.search(v)],
    }
    return {name: sorted(set(values)) for name, values in found.items() if values}


def _credentials(definition: ToolDefinition) -> Iterator[tuple[str, object]]:
    for name, value in definition.model_dump(include=credentials.FIELDS).items():
        for key, secret in value.items() if isinstance(value, dict) else [("", value)]:
            place = f"{name}.{key.lower() if name == 'headers' else key}".rstrip(".")
            if secret and place not in _NOT_SECRET:
                yield place, secret

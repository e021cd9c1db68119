"""Where a remote model is, and which key opens it."""

import hashlib
import os
import re
from dataclasses import dataclass, field

from yarl import URL

from deskhand.base.errors import Invalid

CHAT_COMPLETIONS = "chat_completions"
KEY_VARIABLES = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "ollama": ("OLLAMA_API_KEY",),
}
_OLLAMA_URL = "http://localhost:11434/v1"


@dataclass(frozen=True)
class SettingNames:
    """What the three settings are called where they were set, so that errors can name them."""

    model: str
    url: str
    key: str


SERVER = SettingNames("DESKHAND_MODEL", "DESKHAND_MODEL_URL", "DESKHAND_MODEL_KEY")
ASSISTANT = SettingNames("model", "model_url", "model_key")


@dataclass(frozen=True)
class Endpoint:
    """A remote model's provider, name, address and key."""

    provider: str  # CHAT_COMPLETIONS, or one of KEY_VARIABLES
    model: str
    url: str | None  # None leaves it to the provider's SDK
    key: str | None = field(repr=False)
    names: SettingNames
    trusted: bool = True  # False for an address that an account chose

    @property
    def name(self) -> str:
        return self.model if self.provider == CHAT_COMPLETIONS else f"{self.provider}:{self.model}"

    @property
    def origin(self) -> str:
        """The label stored with opaque fields, which no other model may get back."""
        if self.provider != CHAT_COMPLETIONS:
            return self.name
        return f"{hashlib.sha256(str(self.url).encode()).hexdigest()[:12]}:{self.model}"


def provider_endpoint(provider: str, model: str, key: str | None, names: SettingNames) -> Endpoint:
    """Build the endpoint for `provider:model`, with the given key or the usual variable's."""
    # Google puts the name into a path, where an account must not be able to steer the server's key.
    if not re.fullmatch(r"\w[\w.:@+-]*(/\w[\w.:@+-]*)*", model, re.ASCII):
        raise Invalid(f"Give the model's name after the colon: {provider}:NAME.", field=names.model)
    variables = KEY_VARIABLES[provider]
    variable = next((name for name in variables if os.environ.get(name, "").strip()), None)
    if key:
        key = _validate_key(key, names.key)
    elif variable:
        key = _validate_key(os.environ[variable], variable)
        names = SettingNames(names.model, names.url, variable)
    elif provider != "ollama":
        raise Invalid(
            f"{provider}:{model} needs a key. Set {variables[0]} on the server, or {names.key}.",
            field=names.key,
        )
    if provider != "ollama":
        return Endpoint(provider, model, None, key, names)
    url = _validate_base_url(os.environ.get("OLLAMA_BASE_URL") or _OLLAMA_URL, "OLLAMA_BASE_URL")
    names = SettingNames(names.model, "OLLAMA_BASE_URL", names.key)
    return Endpoint(provider, model, url if URL(url).path != "/" else f"{url}/v1", key, names)


def url_endpoint(url: str, model: str | None, key: str | None, names: SettingNames) -> Endpoint:
    """Build the endpoint of a Chat Completions server. Only the operator's URL is trusted."""
    if not model:
        raise Invalid(
            f"With {names.url}, set {names.model} to that server's own name for the model.",
            field=names.model,
        )
    url, key = _validate_base_url(url, names.url), _validate_key(key, names.key) if key else None
    return Endpoint(CHAT_COMPLETIONS, model, url, key, names, trusted=names == SERVER)


def _validate_base_url(address: str, setting: str) -> str:
    address = address.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        url = URL(address)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or not address.isprintable():
        raise Invalid("Give a full address, such as https://llm.example.com/v1.", field=setting)
    if url.user or url.password or url.query_string or url.fragment:
        raise Invalid(
            "Give the address without a login, ? or #. The key has a setting of its own.",
            field=setting,
        )
    return address


def _validate_key(key: str, setting: str) -> str:
    if not re.fullmatch(r"[!-~]+", key.strip()):
        raise Invalid(
            "The key holds a space or a character that no key has. Copy it again.", field=setting
        )
    return key.strip()

"""Where a remote model is, and which key opens it."""

import hashlib
import os
import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from yarl import URL

from deskhand.base.errors import Invalid

CHAT_COMPLETIONS = "chat_completions"


@dataclass(frozen=True)
class Provider:
    """A provider that a model's name can start with."""

    title: str
    key_variables: tuple[str, ...]
    example: str  # a model's name, without the prefix
    needs_key: bool = True
    needs_url: bool = False  # each customer has an address of their own
    # Both are None for a provider that is reached through its SDK.
    url_variable: str | None = None
    default_url: str | None = None
    base_path: str = "/v1"  # is added to an address that has no path


PROVIDERS: dict[str, Provider] = {
    "openai": Provider("OpenAI", ("OPENAI_API_KEY",), "gpt-6.1-sol"),
    "anthropic": Provider("Anthropic", ("ANTHROPIC_API_KEY",), "claude-sonnet-5"),
    "google": Provider(
        "Google Gemini", ("GOOGLE_API_KEY", "GEMINI_API_KEY"), "gemini-flash-latest"
    ),
    "mistral": Provider(
        "Mistral",
        ("MISTRAL_API_KEY",),
        "mistral-large-latest",
        url_variable="MISTRAL_BASE_URL",
        default_url="https://api.mistral.ai",
    ),
    "deepseek": Provider(
        "DeepSeek",
        ("DEEPSEEK_API_KEY",),
        "deepseek-flash",
        url_variable="DEEPSEEK_BASE_URL",
        default_url="https://api.deepseek.com",
    ),
    "openrouter": Provider(
        "OpenRouter",
        ("OPENROUTER_API_KEY",),
        "anthropic/claude-sonnet-5",
        url_variable="OPENROUTER_BASE_URL",
        default_url="https://openrouter.ai",
        base_path="/api/v1",
    ),
    "groq": Provider(
        "Groq",
        ("GROQ_API_KEY",),
        "openai/gpt-oss-120b",
        url_variable="GROQ_BASE_URL",
        default_url="https://api.groq.com",
        base_path="/openai/v1",
    ),
    "azure": Provider(
        "Azure OpenAI",
        ("AZURE_OPENAI_API_KEY",),
        "my-deployment",
        needs_url=True,
        url_variable="AZURE_OPENAI_ENDPOINT",
        base_path="/openai/v1",
    ),
    "ollama": Provider(
        "Ollama",
        ("OLLAMA_API_KEY",),
        "qwen3:8b",
        needs_key=False,
        url_variable="OLLAMA_BASE_URL",
        default_url="http://localhost:11434",
    ),
}
# Ollama's library has a model called mistral, and these are its tags.
_OLLAMAS_MISTRAL = re.compile(r"mistral:(latest|instruct|text|v?\d.*)", re.IGNORECASE)


@dataclass(frozen=True)
class SettingNames:
    """What the three settings are called where they were set, so that errors can name them."""

    model: str
    url: str
    key: str


SERVER = SettingNames("DESKHAND_MODEL", "DESKHAND_MODEL_URL", "DESKHAND_MODEL_KEY")
ASSISTANT = SettingNames("model", "model_url", "model_key")
FALLBACK = SettingNames("fallback_model", "fallback_model_url", "fallback_model_key")


@dataclass(frozen=True)
class Endpoint:
    """A remote model's provider, name, address and key."""

    provider: str  # CHAT_COMPLETIONS, or one of PROVIDERS
    model: str
    url: str | None  # None leaves it to the provider's SDK
    key: str | None = field(repr=False)
    names: SettingNames
    trusted: bool = True  # False for an address that an account chose

    @property
    def name(self) -> str:
        return self.model if self.provider == CHAT_COMPLETIONS else f"{self.provider}:{self.model}"

    @cached_property
    def origin(self) -> str:
        """The label stored with opaque fields, which no other model may get back."""
        if self.provider != CHAT_COMPLETIONS:
            return self.name
        return f"{hashlib.sha256(str(self.url).encode()).hexdigest()[:12]}:{self.model}"


def split_prefix(name: str) -> tuple[str | None, str]:
    """Split a model's name into its provider, or `local`, and the rest."""
    prefix, colon, rest = name.strip().partition(":")
    known = colon and prefix.lower() in (*PROVIDERS, "local")
    if not known or _OLLAMAS_MISTRAL.fullmatch(name.strip()):
        return None, name
    return prefix.lower(), rest.strip()


def provider_endpoint(
    prefix: str, model: str, key: str | None, names: SettingNames, url: str | None = None
) -> Endpoint:
    """Build the endpoint for `prefix:model`. The usual variables supply what is not given."""
    # Google puts the name into a path, where an account must not be able to steer the server's key.
    if not re.fullmatch(r"~?\w[\w.:@+-]*(/\w[\w.:@+-]*)*", model, re.ASCII):
        raise Invalid(f"Give the model's name after the colon: {prefix}:NAME.", field=names.model)
    provider, trusted = PROVIDERS[prefix], not url or names == SERVER
    variables = provider.key_variables if trusted else ()
    variable = next((name for name in variables if os.environ.get(name, "").strip()), None)
    if key:
        key = _validate_key(key, names.key)
    elif variable:
        key = _validate_key(os.environ[variable], variable)
        names = replace(names, key=variable)
    elif not trusted:
        raise Invalid(f"With {names.url}, set {names.key} too.", field=names.key)
    elif provider.needs_key:
        raise Invalid(
            f"{prefix}:{model} needs a key. Set {variables[0]} on the server, or {names.key}.",
            field=names.key,
        )
    if not provider.url_variable:
        return Endpoint(prefix, model, None, key, names)
    if not url:
        url = os.environ.get(provider.url_variable, "").strip() or provider.default_url
        if not url:
            raise Invalid(
                f"{prefix}:{model} needs an address. "
                f"Set {provider.url_variable} on the server, or {names.url}.",
                field=names.url,
            )
        names = replace(names, url=provider.url_variable)
    url = _validate_base_url(url, names.url)
    url += provider.base_path if URL(url).path == "/" else ""
    return Endpoint(prefix, model, url, key, names, trusted)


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

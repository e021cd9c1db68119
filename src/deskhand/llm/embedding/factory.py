"""Opens the embedder that the settings name. That loads nothing and sends nothing."""

from dataclasses import replace

from deskhand.base.errors import Invalid
from deskhand.base.settings import Settings
from deskhand.llm.embedding.interface import Embedder
from deskhand.llm.embedding.local import EMBEDDED, LocalEmbedder
from deskhand.llm.embedding.remote import RemoteEmbedder
from deskhand.llm.hub import is_repo_name
from deskhand.llm.providers.endpoint import SettingNames, provider_endpoint, url_endpoint

_NAMES = SettingNames("DESKHAND_EMBEDDER", "DESKHAND_EMBEDDER_URL", "DESKHAND_EMBEDDER_KEY")


def open_embedder(settings: Settings) -> Embedder | None:
    name = (settings.embedder or "").strip()
    key = settings.embedder_key.get_secret_value() if settings.embedder_key else None
    if name.lower() == "none":
        return None
    if settings.embedder_url:
        url = settings.embedder_url.strip().rstrip("/").removesuffix("/embeddings")
        endpoint = replace(url_endpoint(url, name, key, _NAMES), trusted=True)
        return RemoteEmbedder(endpoint, settings.model_timeout)
    if key and not name:
        raise Invalid(f"{_NAMES.key} is set, so set {_NAMES.model} too.", field=_NAMES.model)
    prefix, _, rest = (name or f"local:{EMBEDDED}").partition(":")
    prefix, rest = prefix.lower(), rest.strip()
    if prefix in ("openai", "google", "ollama"):
        endpoint = provider_endpoint(prefix, rest, key, _NAMES)
        return RemoteEmbedder(endpoint, settings.model_timeout)
    if prefix == "local" and is_repo_name(rest):
        return LocalEmbedder(rest, settings.cache_dir)
    raise Invalid(
        "Give openai:NAME, google:NAME, ollama:NAME, local:OWNER/REPOSITORY or none, "
        f"or set {_NAMES.url} to the address of an OpenAI-compatible server.",
        field=_NAMES.model,
    )

"""Picks the model that answers: the server's own, or the one that an assistant chose."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.settings import Settings
from deskhand.llm.clients import HttpClients
from deskhand.llm.interface import Model
from deskhand.llm.local.model import EMBEDDED, LocalModel, ModelFactory
from deskhand.llm.local.native import NativeModel
from deskhand.llm.preparation import OnProgress
from deskhand.llm.providers.chat.model import ChatModel
from deskhand.llm.providers.endpoint import (
    ASSISTANT,
    FALLBACK,
    PROVIDERS,
    SERVER,
    Endpoint,
    SettingNames,
    provider_endpoint,
    split_prefix,
    url_endpoint,
)
from deskhand.llm.providers.sdk.model import SdkModel

MAX_REMOTE_MODELS = 128  # kept ready; any other is set up again when it is next used
_PREFIXES = (*PROVIDERS, "local")
_FORBIDDEN = {
    ASSISTANT: "Only the server's first account may choose a model that the server pays for. "
    "Leave it empty for the server's model, or give your own model_key or model_url.",
    FALLBACK: "Only the server's first account may choose a model that the server pays for. "
    "Name the server's model, or give your own fallback_model_key or fallback_model_url.",
}


@dataclass(frozen=True)
class ModelChoice:
    """An assistant's model settings. With nothing set, they mean the server's default."""

    model: str | None = None
    url: str | None = None
    key: str | None = field(default=None, repr=False)
    by_first_account: bool = True  # the server's keys are that account's
    names: SettingNames = ASSISTANT

    @property
    def costs_the_server(self) -> bool:
        """Whether the model runs on the server's key or on its machines."""
        provider = split_prefix((self.model or "").strip())[0]
        return not (self.url or (self.key and provider not in ("ollama", "local")))


class Models:
    """Validates choices of a model, and keeps the models that are in use."""

    def __init__(
        self, settings: Settings, egress: Egress, without_tools: ModelFactory = NativeModel
    ) -> None:
        self._without_tools = without_tools  # for a local model that has no tool calling
        self._settings = settings
        self._egress = egress
        self._clients = HttpClients(settings.model_timeout)
        self._remote = lru_cache(MAX_REMOTE_MODELS)(self._build_remote)
        self._locals: dict[str, LocalModel] = {}  # the embedded one and the server's own
        self._server_key = settings.model_key.get_secret_value() if settings.model_key else None
        choice = ModelChoice(settings.model, settings.model_url, self._server_key)
        self._default_location = _resolve(choice, SERVER) or EMBEDDED
        self._default = self._model_at(self._default_location)

    @property
    def local(self) -> LocalModel | None:
        """The server's default model, if that runs on this machine."""
        return self._default if isinstance(self._default, LocalModel) else None

    def check(self, choice: ModelChoice) -> None:
        """Raise Invalid unless an assistant may make this choice.

        It sends nothing, so it cannot tell that a key is wrong.
        """
        if self._is_forbidden(choice):
            raise Invalid(_FORBIDDEN[choice.names], field=choice.names.model)
        location = self._resolve_for_assistant(choice)
        if isinstance(location, Endpoint) and location.url and not location.trusted:
            try:
                self._egress.check_url(location.url)
            except Invalid as refusal:
                raise Invalid(refusal.message, field=choice.names.url) from None

    def get(self, choice: ModelChoice) -> Model:
        """Return the chosen model. Raises Invalid if the settings no longer allow the choice."""
        location = None if self._is_forbidden(choice) else self._resolve_for_assistant(choice)
        return self._default if location is None else self._model_at(location)

    def _is_forbidden(self, choice: ModelChoice) -> bool:
        """Return whether a later account chose a non-default model that the server pays for."""
        own_names = ("", self._settings.model, self._default.name)
        other = (choice.model or "").strip() not in own_names
        return other and choice.costs_the_server and not choice.by_first_account

    async def prepare(self, on_progress: OnProgress | None = None) -> None:
        """Download and load what the default model needs."""
        if isinstance(self._default, LocalModel | SdkModel | ChatModel):
            await self._default.prepare(on_progress)

    async def aclose(self) -> None:
        await self._clients.aclose()
        for model in self._locals.values():
            await model.aclose()

    def _resolve_for_assistant(self, choice: ModelChoice) -> Endpoint | str | None:
        name, server_url = (choice.model or "").strip(), self._settings.model_url
        if server_url and name and not (choice.url or choice.key or split_prefix(name)[0]):
            endpoint = url_endpoint(server_url, name, self._server_key, SERVER)
            return replace(endpoint, names=replace(SERVER, model=choice.names.model))
        location = _resolve(choice, choice.names)
        if isinstance(location, str) and location not in (EMBEDDED, self._default_location):
            raise Invalid(
                f"The only local models for an assistant are local:{EMBEDDED} "
                f"and the one in {SERVER.model}.",
                field=choice.names.model,
            )
        return location

    def _build_remote(self, endpoint: Endpoint) -> Model:
        if endpoint.url:
            return ChatModel(endpoint, self._clients, self._egress)
        return SdkModel(endpoint, self._clients)

    def _model_at(self, location: Endpoint | str) -> Model:
        if isinstance(location, Endpoint):
            return self._remote(location)
        if location not in self._locals:
            self._locals[location] = LocalModel(
                location, self._settings.cache_dir, self._without_tools
            )
        return self._locals[location]


def _resolve(choice: ModelChoice, names: SettingNames) -> Endpoint | str | None:
    """Return a remote model's endpoint, a local model's source, or None if nothing was chosen."""
    name = (choice.model or "").strip()
    prefix, rest = split_prefix(name)
    if choice.url:
        if prefix in PROVIDERS and PROVIDERS[prefix].needs_url:
            return provider_endpoint(prefix, rest, choice.key, names, choice.url)
        return url_endpoint(choice.url, name, choice.key, names)
    if not name:
        if choice.key:
            raise Invalid(f"{names.key} is set, so set {names.model} too.", field=names.model)
        return None
    if prefix is None:
        raise Invalid(
            f"Start the name with a provider ({', '.join(f'{p}:' for p in _PREFIXES)}), "
            f"or set {names.url} to the address of a Chat Completions server.",
            field=names.model,
        )
    if prefix != "local":
        return provider_endpoint(prefix, rest, choice.key, names)
    if not rest:
        raise Invalid("Give a hub repository or a GGUF file after local:.", field=names.model)
    return rest

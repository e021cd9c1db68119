"""Which model answers: the server's own, or the one that an assistant chose."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.settings import Settings
from deskhand.llm.clients import HttpClients
from deskhand.llm.interface import Model
from deskhand.llm.local.model import EMBEDDED, LocalModel, ModelFactory
from deskhand.llm.local.native import NativeModel
from deskhand.llm.progress import OnProgress
from deskhand.llm.providers.chat import ChatModel
from deskhand.llm.providers.endpoint import (
    ASSISTANT,
    KEY_VARIABLES,
    SERVER,
    Endpoint,
    SettingNames,
    at_provider,
    at_url,
)
from deskhand.llm.providers.sdk.model import SdkModel

MAX_REMOTE_MODELS = 128  # kept ready; any other is set up again when it is next used
_PREFIXES = (*KEY_VARIABLES, "local")


@dataclass(frozen=True)
class ModelChoice:
    """With nothing set, the server's default."""

    model: str | None = None
    url: str | None = None
    key: str | None = field(default=None, repr=False)
    by_first_account: bool = True  # the server's keys are that account's

    @property
    def costs_the_server(self) -> bool:
        """Whether the model runs on the server's key or on its machines."""
        provider = _split((self.model or "").strip())[0]
        return not (self.url or (self.key and provider not in ("ollama", "local")))


class Models:
    def __init__(
        self, settings: Settings, egress: Egress, without_tools: ModelFactory = NativeModel
    ) -> None:
        self._without_tools = without_tools  # for a local model that has no tool calling
        self._settings = settings
        self._egress = egress
        self._clients = HttpClients(settings.model_timeout)
        self._remote = lru_cache(MAX_REMOTE_MODELS)(self._remote_at)
        self._locals: dict[str, LocalModel] = {}  # the embedded one and the server's own
        self._server_key = settings.model_key.get_secret_value() if settings.model_key else None
        choice = ModelChoice(settings.model, settings.model_url, self._server_key)
        self._default_place = _place(choice, SERVER) or EMBEDDED
        self._default = self._model_at(self._default_place)

    @property
    def local(self) -> LocalModel | None:
        return self._default if isinstance(self._default, LocalModel) else None

    def check(self, choice: ModelChoice) -> None:
        """For an assistant's own choice. Sends nothing, so it cannot tell that a key is wrong."""
        if self._oversteps(choice):
            raise Invalid(
                "Only the server's first account may choose a model that the server pays for. "
                "Leave it empty for the server's model, or give your own model_key or model_url.",
                field=ASSISTANT.model,
            )
        place = self._assistants_place(choice)
        if isinstance(place, Endpoint) and place.url and not place.trusted:
            try:
                self._egress.check_url(place.url)
            except Invalid as refusal:
                raise Invalid(refusal.message, field=ASSISTANT.url) from None

    def get(self, choice: ModelChoice) -> Model:
        """Raises Invalid if the server's settings no longer allow what the assistant chose."""
        place = None if self._oversteps(choice) else self._assistants_place(choice)
        return self._default if place is None else self._model_at(place)

    def _oversteps(self, choice: ModelChoice) -> bool:
        own_names = ("", self._settings.model, self._default.name)
        other = (choice.model or "").strip() not in own_names
        return other and choice.costs_the_server and not choice.by_first_account

    async def prepare(self, on_progress: OnProgress | None = None) -> None:
        if isinstance(self._default, LocalModel):
            await self._default.prepare(on_progress)
        elif isinstance(self._default, SdkModel):
            await self._default.prepare()

    async def aclose(self) -> None:
        await self._clients.aclose()
        for model in self._locals.values():
            await model.aclose()

    def _assistants_place(self, choice: ModelChoice) -> Endpoint | str | None:
        name, server_url = (choice.model or "").strip(), self._settings.model_url
        if server_url and name and not (choice.url or choice.key or _split(name)[0]):
            endpoint = at_url(server_url, name, self._server_key, SERVER)
            return replace(endpoint, names=replace(SERVER, model=ASSISTANT.model))
        place = _place(choice, ASSISTANT)
        if isinstance(place, str) and place not in (EMBEDDED, self._default_place):
            raise Invalid(
                f"The only local models for an assistant are local:{EMBEDDED} "
                f"and the one in {SERVER.model}.",
                field=ASSISTANT.model,
            )
        return place

    def _remote_at(self, endpoint: Endpoint) -> Model:
        if endpoint.url:
            return ChatModel(endpoint, self._clients, self._egress)
        return SdkModel(endpoint, self._clients)

    def _model_at(self, place: Endpoint | str) -> Model:
        if isinstance(place, Endpoint):
            return self._remote(place)
        if place not in self._locals:
            self._locals[place] = LocalModel(place, self._settings.cache_dir, self._without_tools)
        return self._locals[place]


def _place(choice: ModelChoice, names: SettingNames) -> Endpoint | str | None:
    """A remote model's endpoint, a local model's source, or None if nothing was chosen."""
    name = (choice.model or "").strip()
    if choice.url:
        return at_url(choice.url, name, choice.key, names)
    if not name:
        if choice.key:
            raise Invalid(f"{names.key} is set, so set {names.model} too.", field=names.model)
        return None
    prefix, rest = _split(name)
    if prefix is None:
        raise Invalid(
            f"Start the name with a provider ({', '.join(f'{p}:' for p in _PREFIXES)}), "
            f"or set {names.url} to the address of a Chat Completions server.",
            field=names.model,
        )
    if prefix != "local":
        return at_provider(prefix, rest, choice.key, names)
    if not rest:
        raise Invalid("Give a hub repository or a GGUF file after local:.", field=names.model)
    return rest


def _split(name: str) -> tuple[str | None, str]:
    prefix, colon, rest = name.partition(":")
    return (prefix.lower(), rest.strip()) if colon and prefix.lower() in _PREFIXES else (None, name)

"""The models of `deskhand test`."""

from collections.abc import Iterable

from deskhand.app.wiring import build_models
from deskhand.assistants.store import Assistant
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.settings import Settings
from deskhand.cli.preparing import prepare_visibly, warn_if_embedded
from deskhand.llm.embedding import Embedder
from deskhand.llm.local.model import LocalModel
from deskhand.llm.models import Models
from deskhand.llm.providers.endpoint import KEY_VARIABLES


def _settings_for_model(settings: Settings, name: str) -> Settings:
    """Return the settings for one --model.

    A bare name goes to the server's URL. The server's key goes only to its own provider.
    """
    if not name.strip():
        raise Invalid("Give a model's name.", field="--model")
    changes: dict[str, str | None] = {"model": name}
    if provider := _provider(name):
        changes["model_url"] = None
        if settings.model_url or provider != _provider(settings.model or ""):
            changes["model_key"] = None
    return settings.model_copy(update=changes)


def _build_named_models(
    name: str | None, settings: Settings, egress: Egress, embedder: Embedder | None
) -> Models:
    if name is None:
        return build_models(settings, egress, embedder)
    own = _settings_for_model(settings, name)
    try:
        return build_models(own, egress, embedder)
    except Invalid as error:
        raise Invalid(error.message, field=f"--model {name}") from None


async def _prepare_models(assistants: Iterable[Assistant], models: Models) -> None:
    """Load the models first, so that loading is shown and is not timed as a turn."""
    chosen = (models.get(assistant.model_choice) for assistant in assistants)
    for model in dict.fromkeys(each for each in chosen if isinstance(each, LocalModel)):
        warn_if_embedded(model)
        await prepare_visibly(model)
    if not models.local:
        await models.prepare()


def _provider(name: str) -> str | None:
    prefix, colon, _ = name.strip().lower().partition(":")
    return prefix if colon and prefix in (*KEY_VARIABLES, "local") else None

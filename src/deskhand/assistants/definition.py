"""The settings of an assistant, as an admin gives them, and their validation."""

from functools import cache
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, StringConstraints, field_validator, model_validator

from deskhand.base.validation import Id, Input, Line
from deskhand.conversations.opening_hours import OpeningHours
from deskhand.conversations.phrasebook import DEFAULT_LANGUAGE, DEFAULT_TIMEZONE, Phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.language.localized import ByLanguage, Localized, choose, with_stand_in
from deskhand.language.tags import LanguageTag
from deskhand.llm.models import ModelChoice
from deskhand.llm.providers.endpoint import ASSISTANT, FALLBACK
from deskhand.tools.fields.slugs import BuiltIn

KEY_FIELDS = {ASSISTANT.key, FALLBACK.key}
_A_YEAR = 366 * 24 * 60

_Text = Annotated[str, StringConstraints(max_length=2000)]
Greeting = Annotated[Localized, ByLanguage(_Text)]
Sentence = Annotated[
    Localized, ByLanguage(Annotated[_Text, StringConstraints(strip_whitespace=True, min_length=1)])
]


@cache
def _zones_in_any_case() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


class AssistantFields(Input):
    """An assistant's settings without its models' keys."""

    name: Line
    instructions: str = Field("", max_length=100_000)
    greeting: Greeting = Field("", description="Shown when the chat widget opens.")
    timezone: str = Field(DEFAULT_TIMEZONE, description="An IANA name, such as Europe/Berlin.")
    language: LanguageTag = Field(
        DEFAULT_LANGUAGE, description="Used until the customer's own language is clear."
    )
    model: Line | None = Field(None, description="Like DESKHAND_MODEL. Default: the server's.")
    model_url: str | None = Field(None, max_length=2000, description="A Chat Completions server.")
    fallback_model: Line | None = Field(
        None, description="Like model. It answers while that one fails. Default: none."
    )
    fallback_model_url: str | None = Field(None, max_length=2000, description="Like model_url.")
    tool_ids: list[Id] | None = Field(None, max_length=1000, description="Default: all tools.")
    disabled_builtins: list[BuiltIn] = Field([], max_length=10)
    opening_hours: OpeningHours = Field(
        {}, max_length=1000, description='Of staff: {"mon": ["09:00-17:00"], "2026-12-24": []}.'
    )
    hand_back_after_minutes: int = Field(
        0, ge=0, le=_A_YEAR, description="When staff are idle this long. 0: never."
    )
    close_after_minutes: int = Field(
        24 * 60, ge=0, le=_A_YEAR, description="When nobody writes for this long. 0: never."
    )
    ask_for_rating: bool = Field(
        True, description="Once, at the end of a conversation in the widget or a messenger."
    )
    max_steps: int = Field(25, ge=1, le=50, description="Rounds of calls in one turn.")
    daily_token_budget: int = Field(
        2_000_000, ge=0, le=10**12, description="Model tokens a day. 0: no limit."
    )
    sentences: dict[SentenceKey, Sentence] = Field(
        {}, description="Your own wording for what the server itself tells customers."
    )

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {name: value for name, value in values.items() if value not in (None, "")}

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if zone := _zones_in_any_case().get(name.strip().lower()):
            return zone
        raise ValueError("There is no such time zone. Use an IANA name, such as Europe/Berlin.")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def greeting_in(self, language: str | None) -> str:
        return choose(with_stand_in(self.greeting, ""), language, self.language, "en")

    def phrasebook(self, customers_language: str | None = None) -> Phrasebook:
        return Phrasebook.of(self.language, self.sentences, self.zone, customers_language)


class AssistantDefinition(AssistantFields):
    model_key: str | None = Field(None, max_length=4000, repr=False, description="Never shown.")
    fallback_model_key: str | None = Field(
        None, max_length=4000, repr=False, description="Never shown."
    )

    @property
    def model_choice(self) -> ModelChoice:
        return ModelChoice(self.model, self.model_url, self.model_key)

    @property
    def fallback_choice(self) -> ModelChoice | None:
        given = self.fallback_model, self.fallback_model_url, self.fallback_model_key
        return ModelChoice(*given, names=FALLBACK) if any(given) else None

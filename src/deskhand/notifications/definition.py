"""The fields that an admin sets for a webhook or an alert."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, field_validator

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Email, Input, Line
from deskhand.channels.platform_http import ApiUrl
from deskhand.conversations.events import EventName

EVENTS: tuple[EventName, ...] = get_args(EventName)
ALERT_EVENTS: tuple[EventName, ...] = ("handoff", "approval_waiting", "unknown_outcome")
TELEGRAM_URL = "https://api.telegram.org"

_ALIASES = {
    "message_created": "message",
    "conversation_handoff": "handoff",
    "handoff_created": "handoff",
    "approval_pending": "approval_waiting",
    "action_unknown": "unknown_outcome",
    "outcome_unknown": "unknown_outcome",
}


def _events_among(known: tuple[EventName, ...]) -> BeforeValidator:
    def normalised(names: Any) -> list[EventName]:
        advice = f"Choose from: {', '.join(known)}."
        if not isinstance(names, list | None):
            raise ValueError(f"Give a list of events. {advice}")
        chosen = set()
        for name in names or known:
            plain = re.sub(r"[.\- ]", "_", str(name).strip().lower())
            if (event := _ALIASES.get(plain, plain)) not in known:
                raise ValueError(f"There is no event {str(name)[:60]!r}. {advice}")
            chosen.add(event)
        return [event for event in known if event in chosen]

    return BeforeValidator(normalised)


def _matching(pattern: str, advice: str) -> AfterValidator:
    def checked(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(advice)
        return text

    return AfterValidator(checked)


Url = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class WebhookFields(Input):
    url: Url
    events: Annotated[list[EventName], _events_among(EVENTS)] = Field(
        list(EVENTS), description="Default: all"
    )
    enabled: bool = True


class AlertFields(Input):
    kind: Literal["email", "telegram"]
    config: JsonObject = Field(description="`to`; or `bot_token`, `chat_id` and `api_url`.")
    events: Annotated[list[EventName], _events_among(ALERT_EVENTS)] = Field(list(ALERT_EVENTS))
    language: Literal["en", "de"] = "en"
    enabled: bool = True


class EmailAlertConfig(Input):
    to: Annotated[
        Email,
        _matching(
            r'[^@,;:<>()\[\]"\\\s]+@[\w.-]+', "Give one address. For more, add an alert each."
        ),
    ]


class TelegramAlertConfig(Input):
    bot_token: Annotated[
        Line, _matching(r"[0-9]+:[A-Za-z0-9_-]+", "Paste the whole token that BotFather gave you.")
    ]
    chat_id: Annotated[
        Line, _matching(r"-?[0-9]+|@\w+", "Give the group's id, such as -1001234567890.")
    ]
    api_url: ApiUrl | None = None

    @field_validator("chat_id", mode="before")
    @classmethod
    def _accept_number(cls, value: Any) -> Any:
        return str(value) if type(value) is int else value

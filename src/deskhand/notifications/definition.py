"""The fields that an admin sets for a webhook or an alert."""

import re
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, StringConstraints

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Email, Input, Line
from deskhand.channels.platform_http import INT_AS_STR, ApiUrl, matching
from deskhand.conversations.events import EventName

EVENTS: tuple[EventName, ...] = get_args(EventName)
ALERT_EVENTS: tuple[EventName, ...] = ("handoff", "approval_waiting", "unknown_outcome")
TELEGRAM_URL = "https://api.telegram.org"

_ONE_ADDRESS = matching(
    r'[^@,;:<>()\[\]"\\\s]+@[\w.-]+', "Give one address. For more, add an alert each."
)
_BOT_TOKEN = matching(r"[0-9]+:[A-Za-z0-9_-]+", "Paste the whole token that BotFather gave you.")
_CHAT_ID = matching(r"-?[0-9]+|@\w+", "Give the group's id, such as -1001234567890.")
_ALIASES = {
    "message_created": "message",
    "conversation_handoff": "handoff",
    "handoff_created": "handoff",
    "approval_pending": "approval_waiting",
    "action_unknown": "unknown_outcome",
    "outcome_unknown": "unknown_outcome",
}


def _among(known: tuple[EventName, ...]) -> BeforeValidator:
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


class WebhookFields(Input):
    url: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    events: Annotated[list[EventName], _among(EVENTS)] = Field(
        list(EVENTS), description="Default: all"
    )
    enabled: bool = True


class AlertFields(Input):
    kind: Literal["email", "telegram"]
    config: JsonObject = Field(description="`to`; or `bot_token`, `chat_id` and `api_url`.")
    events: Annotated[list[EventName], _among(ALERT_EVENTS)] = Field(list(ALERT_EVENTS))
    language: Literal["en", "de"] = "en"
    enabled: bool = True


class EmailAlertConfig(Input):
    to: Annotated[Email, _ONE_ADDRESS]


class TelegramAlertConfig(Input):
    bot_token: Annotated[Line, _BOT_TOKEN]
    chat_id: Annotated[Line, _CHAT_ID, INT_AS_STR]
    api_url: ApiUrl | None = None

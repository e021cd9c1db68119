"""Renders an alert as text. A customer's words are quoted on one line, never in the subject."""

from deskhand.base.jsontext import JsonObject

_QUOTED_LENGTH = 500
_TEXTS = {
    "en": {
        "handoff": "Conversation #{number} is waiting for your team",
        "approval_waiting": "Conversation #{number} is waiting for your approval",
        "unknown_outcome": "Conversation #{number}: check whether an action took effect",
        "test": "This is a test. Alerts from Deskhand arrive here",
        "name": "Contact",
        "last_message": "Last message",
        "summary": "To approve",
        "title": "Action",
    },
    "de": {
        "handoff": "Gespräch #{number} wartet auf Ihr Team",
        "approval_waiting": "Gespräch #{number} wartet auf Ihre Freigabe",
        "unknown_outcome": "Gespräch #{number}: Prüfen Sie, ob eine Aktion ausgeführt wurde",
        "test": "Dies ist ein Test. Hinweise von Deskhand kommen hier an",
        "name": "Kontakt",
        "last_message": "Letzte Nachricht",
        "summary": "Freizugeben",
        "title": "Aktion",
    },
}


def render_alert(payload: JsonObject, language: str) -> tuple[str, str]:
    """Return an alert's subject and its text."""
    texts, data = _TEXTS[language], payload["data"]
    conversation = data.get("conversation", {})
    subject = texts[payload["type"]].format(number=conversation.get("display_id"))
    facts = data | conversation.get("contact", {})
    quoted = [
        f"{texts[name]}: “{_one_line(facts[name])}”"
        for name in ("name", "last_message", "summary", "title")
        if facts.get(name)
    ]
    # Our link comes first, so that one in the customer's words cannot pass for it.
    parts = (f"{subject}.", conversation.get("url"), "\n".join(quoted))
    return subject, "\n\n".join(filter(None, parts))


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _QUOTED_LENGTH else f"{line[:_QUOTED_LENGTH]}…"

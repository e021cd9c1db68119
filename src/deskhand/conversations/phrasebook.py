"""The sentences that the server itself tells customers. An assistant can reword each of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from babel.dates import format_date

from deskhand.conversations.tables import conversations

DEFAULT_LANGUAGE = "en"
DEFAULT_TIMEZONE = "UTC"

# The package `assistants` owns this table, and lies above us. Three keys of its `definition` are
# read here, and not copied to the conversation, so that an admin's edit takes effect at once.
_assistants = sa.table("assistants", sa.column("id"), sa.column("definition", sa.JSON))
_LANGUAGE_AND_ASSISTANT = sa.select(conversations.c.language, _assistants.c.definition).where(
    conversations.c.id == sa.bindparam("id"), _assistants.c.id == conversations.c.assistant_id
)

SentenceKey = Literal[
    "fallback",
    "taking_longer",
    "handoff",
    "team_away",
    "please_type",
    "restored",
    "action_done",
    "action_failed",
    "action_unknown",
    "action_not_sent",
    "action_not_repeated",
    "action_blocked",
    "notice_label",
    "update",
    "confirm",
    "confirm_again",
    "confirm_changed",
    "listed_again",
    "confirm_how",
    "confirm_unclear",
    "confirm_expired",
    "yes",
    "no",
    "declined",
    "too_late",
    "staff_asked",
    "staff_declined",
    "staff_silent",
    "withdraw_how",
    "request_withdrawn",
    "request_replaced",
    "request_changed",
    "proof_offer",
    "code_sent",
    "code_not_sent",
    "code_wrong",
    "code_expired",
    "code_right",
    "code_subject",
    "code_mail",
    "call_greeting",
    "call_filler",
    "call_keys",
    "call_transfer",
    "call_unanswered",
]

STANDARD_SENTENCES: dict[SentenceKey, dict[str, str]] = {
    "fallback": {
        "en": "Sorry, I can't help with this right now. I have passed it on to a colleague.",
        "de": "Dabei kann ich gerade leider nicht helfen. Ich habe es an unser Team weitergegeben.",
    },
    "taking_longer": {
        "en": "Sorry, this is taking longer than usual. I am still working on it.",
        "de": "Das dauert leider länger als sonst. Ich arbeite noch daran.",
    },
    "handoff": {
        "en": "I have passed this on to a colleague, who will get back to you.",
        "de": "Ich habe Ihr Anliegen an unser Team weitergegeben. Es meldet sich bei Ihnen.",
    },
    "team_away": {
        "en": "Our team is away right now, and is back on {when}.",
        "de": "Unser Team ist gerade nicht da und ab {when} wieder erreichbar.",
    },
    "please_type": {
        "en": "Sorry, I can't make out this kind of message. Could you type it?",
        "de": "Diese Art von Nachricht kann ich leider nicht verstehen. Bitte schreiben Sie mir.",
    },
    "restored": {
        "en": "Sorry, we had a technical problem, and may have lost the latest part of this "
        "conversation. Please don't repeat a request: a colleague will check and get back to you.",
        "de": "Wir hatten leider ein technisches Problem, und der letzte Teil dieses Gesprächs "
        "fehlt uns vielleicht. Bitte wiederholen Sie keine Anfrage: Unser Team prüft das und "
        "meldet sich bei Ihnen.",
    },
    "action_done": {"en": "“{action}” was carried out.", "de": "„{action}“ wurde ausgeführt."},
    "action_failed": {
        "en": "Sorry, “{action}” did not go through.",
        "de": "„{action}“ hat leider nicht geklappt.",
    },
    "action_unknown": {
        "en": "I can't tell whether “{action}” went through. Please don't repeat it: "
        "a colleague will check.",
        "de": "Ich kann nicht sagen, ob „{action}“ ausgeführt wurde. Bitte wiederholen Sie es "
        "nicht: Unser Team prüft das.",
    },
    "action_not_sent": {
        "en": "“{action}” was not carried out.",
        "de": "„{action}“ wurde nicht ausgeführt.",
    },
    "action_not_repeated": {
        "en": "“{action}” was not carried out a second time.",
        "de": "„{action}“ wurde kein zweites Mal ausgeführt.",
    },
    "action_blocked": {
        "en": "This “{action}” was not carried out, because a colleague first has to check "
        "whether an earlier one went through.",
        "de": "„{action}“ wurde diesmal nicht ausgeführt, weil unser Team erst prüfen muss, ob "
        "eine frühere Anfrage angekommen ist.",
    },
    "notice_label": {"en": "System notice", "de": "Systemmeldung"},
    "update": {"en": "There is news for you:", "de": "Es gibt Neuigkeiten für Sie:"},
    "confirm": {"en": "Please confirm:", "de": "Bitte bestätigen Sie:"},
    "confirm_again": {
        "en": "This was already done once. Please confirm if you want it a second time:",
        "de": "Das wurde schon einmal ausgeführt. Bitte bestätigen Sie, wenn Sie es noch einmal "
        "möchten:",
    },
    "confirm_changed": {
        "en": "I have not done this yet, because the details have changed. Please confirm:",
        "de": "Ich habe das noch nicht ausgeführt, weil sich die Angaben geändert haben. "
        "Bitte bestätigen Sie:",
    },
    "listed_again": {
        "en": "This was already done once, and would be done a second time.",
        "de": "Das wurde schon einmal ausgeführt und würde ein zweites Mal ausgeführt.",
    },
    "confirm_how": {
        "en": "Shall I go ahead? Please answer yes or no.",
        "de": "Soll ich das ausführen? Bitte antworten Sie mit Ja oder Nein.",
    },
    "confirm_unclear": {
        "en": "I have not done this yet, because I need a plain yes or no.",
        "de": "Ich habe das noch nicht ausgeführt, denn ich brauche ein klares Ja oder Nein.",
    },
    "confirm_expired": {
        "en": "I got no confirmation in time.",
        "de": "Ich habe nicht rechtzeitig eine Bestätigung erhalten.",
    },
    "yes": {"en": "Yes", "de": "Ja"},
    "no": {"en": "No", "de": "Nein"},
    "declined": {"en": "All right, I won't do that.", "de": "In Ordnung, ich führe das nicht aus."},
    "too_late": {
        "en": "That request is no longer open, so nothing was done. Please ask again.",
        "de": "Diese Anfrage gilt nicht mehr und wurde nicht ausgeführt. Bitte fragen Sie neu.",
    },
    "staff_asked": {
        "en": "“{action}” is waiting for a colleague's approval. We will let you know.",
        "de": "„{action}“ wartet auf die Freigabe durch unser Team. Wir geben Ihnen Bescheid.",
    },
    "staff_declined": {
        "en": "Sorry, our team did not approve “{action}”.",
        "de": "Unser Team hat „{action}“ leider nicht freigegeben.",
    },
    "staff_silent": {
        "en": "Sorry, “{action}” was not approved in time, and was not carried out. "
        "Please ask again if you still want it.",
        "de": "„{action}“ wurde leider nicht rechtzeitig freigegeben und nicht ausgeführt. "
        "Bitte fragen Sie erneut, wenn Sie es noch möchten.",
    },
    "withdraw_how": {
        "en": "If you change your mind, answer “withdraw”.",
        "de": "Falls Sie es sich anders überlegen, antworten Sie mit „zurückziehen“.",
    },
    "request_withdrawn": {
        "en": "You have withdrawn “{action}”, so it will not be carried out.",
        "de": "Sie haben „{action}“ zurückgezogen. Es wird nicht ausgeführt.",
    },
    "request_replaced": {
        "en": "Your new request replaces this “{action}”, which will not be carried out.",
        "de": "Ihre neue Anfrage ersetzt die frühere für „{action}“, die nicht ausgeführt wird.",
    },
    "request_changed": {
        "en": "Sorry, “{action}” was not carried out, because we changed this service while your "
        "request was waiting. Please ask again if you still want it.",
        "de": "„{action}“ wurde leider nicht ausgeführt, weil wir diesen Dienst inzwischen "
        "geändert haben. Bitte fragen Sie erneut, wenn Sie es noch möchten.",
    },
    "proof_offer": {
        "en": "For this I need to know that it is you. What is your e-mail address? "
        "I will send you a code.",
        "de": "Dafür muss ich wissen, dass Sie es sind. Wie lautet Ihre E-Mail-Adresse? "
        "Ich sende Ihnen einen Code.",
    },
    "code_sent": {
        "en": "I have sent a six-digit code to {email}. Please enter it here.",
        "de": "Ich habe einen sechsstelligen Code an {email} gesendet. "
        "Bitte geben Sie ihn hier ein.",
    },
    "code_not_sent": {
        "en": "I can't send a code right now. Please try again later, or ask for a person.",
        "de": "Ich kann gerade keinen Code senden. Bitte versuchen Sie es später erneut, oder "
        "fragen Sie nach unserem Team.",
    },
    "code_wrong": {
        "en": "That code is not right. Please try again.",
        "de": "Dieser Code stimmt nicht. Bitte versuchen Sie es noch einmal.",
    },
    "code_expired": {
        "en": "The code is no longer valid. Give me your e-mail address again for a new one.",
        "de": "Der Code gilt nicht mehr. Nennen Sie mir Ihre E-Mail-Adresse für einen neuen.",
    },
    "code_right": {
        "en": "Thank you, your e-mail address is confirmed.",
        "de": "Danke, Ihre E-Mail-Adresse ist bestätigt.",
    },
    "code_subject": {"en": "Your code for {business}", "de": "Ihr Code für {business}"},
    "code_mail": {
        "en": "Your code is {code}.\n\nEnter it only in a conversation that you began yourself "
        "with {business}, and give it to nobody else. If you did not ask for it, ignore this "
        "e-mail.",
        "de": "Ihr Code lautet {code}.\n\nGeben Sie ihn nur in einem Gespräch ein, das Sie selbst "
        "mit {business} begonnen haben, und nennen Sie ihn niemandem sonst. Falls Sie ihn nicht "
        "angefordert haben, ignorieren Sie diese E-Mail.",
    },
    "call_greeting": {
        "en": "Hello, this is {name}, an AI assistant. How can I help you?",
        "de": "Guten Tag, hier ist {name}, ein KI-Assistent. Wie kann ich Ihnen helfen?",
    },
    "call_filler": {"en": "One moment, please.", "de": "Einen Moment, bitte."},
    "call_keys": {
        "en": "Or press 1 for yes, 2 for no.",
        "de": "Oder drücken Sie 1 für Ja, 2 für Nein.",
    },
    "call_transfer": {
        "en": "Please hold while I connect you to a colleague.",
        "de": "Bitte bleiben Sie dran, ich verbinde Sie mit unserem Team.",
    },
    "call_unanswered": {
        "en": "Sorry, nobody can take your call right now. I have left our team a note. Goodbye.",
        "de": "Leider kann gerade niemand Ihren Anruf annehmen. Ich habe unserem Team eine Notiz "
        "hinterlassen. Auf Wiederhören.",
    },
}


@dataclass(frozen=True)
class Phrasebook:
    """The server's sentences, for one customer of one assistant."""

    language: str
    overrides: Mapping[SentenceKey, str]  # the assistant's own wording
    zone: tzinfo = UTC

    @property
    def standard_language(self) -> str:
        return "de" if self.language.partition("-")[0] == "de" else "en"

    def say(self, key: SentenceKey, **values: str) -> str:
        text = self.overrides.get(key) or STANDARD_SENTENCES[key][self.standard_language]
        return re.sub(r"\{(\w+)\}", lambda place: values.get(place[1], place[0]), text)

    def format_day(self, day: date) -> str:
        return format_date(day, "full", locale=self.standard_language)

    def format_moment(self, moment: datetime) -> str:
        local = moment.astimezone(self.zone) if moment.tzinfo else moment
        clock = local.time().isoformat("seconds" if local.second else "minutes")
        zone = f" ({local.tzname()})" if local.tzinfo else ""
        return f"{self.format_day(local.date())}, {clock}{zone}"


def load_phrasebook(conn: sa.Connection, conversation_id: int) -> Phrasebook:
    """Return the sentences in the customer's language, as the assistant words them now."""
    language, assistant = conn.execute(_LANGUAGE_AND_ASSISTANT, {"id": conversation_id}).one()
    return Phrasebook(
        language or assistant.get("language", DEFAULT_LANGUAGE),
        assistant.get("sentences", {}),
        ZoneInfo(assistant.get("timezone", DEFAULT_TIMEZONE)),
    )

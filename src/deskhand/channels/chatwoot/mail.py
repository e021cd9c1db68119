"""Reads what Chatwoot passes on of an e-mail, and tells automatic mail from a person's."""

import re
from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.placeholders import quoted

_MAX_SUBJECT = 1_000
# Chatwoot marks mail by two headers, which these senders need not set, and its older versions
# mark none. A subject counts only in the form that mail programs write: "Out of office" is a topic.
# A no-reply address does not count, as contact forms send from those.
_AUTOMATIC_SENDER = re.compile(r"(mailer-daemon|postmaster)[@+]", re.I)
_AUTOMATIC_SUBJECT = re.compile(
    r"(automatic reply|auto[- ]?(reply|response)|out of office( auto[- ]?reply)?"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique"
    r"|respuesta automática|risposta automatica|automatisch antwoord|resposta automática"
    r"|odpowiedź automatyczna|automatyczna odpowiedź|otomatik yanıt|автоматична відповідь"
    r"|автовідповідь) ?:",
    re.I,
)


@dataclass(frozen=True)
class Mail:
    subject: str
    is_automatic: bool
    own_words: str = ""  # its text without the earlier mails and the signature, if that is known

    def mark_quote(self, text: str) -> str:
        """Return the mail's text with all but the sender's own words marked as a quote."""
        if not self.own_words:
            return text
        before, own, after = text.replace("\r\n", "\n").partition(self.own_words)
        return quoted(before) + own + quoted(after) if own else text


def read_mail(content_attributes: JsonObject) -> Mail:
    """Return a message's mail headers. Any other message has no subject, and is a person's."""
    given = content_attributes.get("email")
    mail = given if isinstance(given, dict) else {}
    subject = " ".join(str(mail.get("subject") or "").split())[:_MAX_SUBJECT]
    senders = mail.get("from")  # the Reply-To addresses, if the mail has any
    is_automatic = (
        mail.get("auto_reply") is True
        or str(mail.get("content_type")).lower().startswith("multipart/report")  # bounce, receipt
        or (isinstance(senders, list) and any(_AUTOMATIC_SENDER.match(str(s)) for s in senders))
        or bool(_AUTOMATIC_SUBJECT.match(subject))
    )
    return Mail(subject, is_automatic, _own_words(mail))


def _own_words(mail: JsonObject) -> str:
    """Return what Chatwoot calls `quoted`, which is the text that it has cut the quotes from."""
    for form in ("text_content", "html_content"):
        if isinstance(content := mail.get(form), dict) and content.get("quoted"):
            return str(content["quoted"]).replace("\r\n", "\n").strip()
    return ""

"""Sends e-mail through the server that DESKHAND_SMTP_URL names."""

import asyncio
import smtplib
import ssl
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr

from yarl import URL

from deskhand.base.errors import UpstreamError
from deskhand.base.settings import Settings

_TIMEOUT = 15
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


async def send_mail(settings: Settings, to: str, subject: str, text: str) -> None:
    if not (settings.smtp_url and settings.mail_from):
        raise UpstreamError("Set DESKHAND_SMTP_URL and DESKHAND_MAIL_FROM.", permanent=True)
    mail = EmailMessage()
    mail["From"], mail["To"] = settings.mail_from, to
    mail["Subject"] = " ".join(subject.split())
    mail["Date"], mail["Auto-Submitted"] = formatdate(), "auto-generated"
    mail["Message-ID"] = make_msgid(domain=parseaddr(settings.mail_from)[1].rpartition("@")[2])
    mail.set_content(text, cte="quoted-printable")
    try:
        await asyncio.to_thread(_deliver, URL(settings.smtp_url.get_secret_value()), mail, to)
    except smtplib.SMTPResponseException as error:
        cause = f"The mail server answered with code {error.smtp_code}."
        raise UpstreamError(cause, permanent=error.smtp_code >= 500) from None
    except smtplib.SMTPRecipientsRefused as error:
        permanent = all(code >= 500 for code, _ in error.recipients.values())
        raise UpstreamError("The mail server refused the address.", permanent=permanent) from None
    except OSError as error:
        raise UpstreamError(f"The mail server cannot be used: {error}") from None


def _deliver(url: URL, mail: EmailMessage, to: str) -> None:
    host, tls = str(url.host), ssl.create_default_context()
    with (
        smtplib.SMTP_SSL(host, url.port or 465, timeout=_TIMEOUT, context=tls)
        if url.scheme == "smtps"
        else smtplib.SMTP(host, url.port or 587, timeout=_TIMEOUT)
    ) as server:
        server.ehlo()
        # A password never crosses a network in the clear.
        exposed = url.scheme == "smtp" and host not in _THIS_MACHINE
        if exposed and (url.user or server.has_extn("starttls")):
            server.starttls(context=tls)
        if url.user:
            server.login(url.user, url.password or "")
        server.send_message(mail, to_addrs=[to])

"""An SMTP server on a loopback port, made with aiosmtpd."""

import email
import email.policy
import socket

from aiosmtpd.controller import Controller


class Mailbox:
    """`options` go to aiosmtpd's controller."""

    def __init__(self, host="127.0.0.1", **options):
        self.mails = []
        self.refusing, self.refused = False, 0
        with socket.create_server((host, 0)) as probe:
            self.port = probe.getsockname()[1]
        self._controller = Controller(self, hostname=host, port=self.port, **options)
        self.settings = {"smtp_url": f"smtp://{host}:{self.port}", "mail_from": "help@shop.example"}

    async def handle_DATA(self, _server, _session, envelope):
        if self.refusing:
            self.refused += 1
            return "451 Try later"
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

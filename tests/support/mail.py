"""A real SMTP server on a loopback port."""

import email
import email.policy
import socket

from aiosmtpd.controller import Controller


class Mailbox:
    def __init__(self):
        self.mails = []
        self.refusing = False
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._controller = Controller(self, hostname="127.0.0.1", port=port)
        self.settings = {"smtp_url": f"smtp://127.0.0.1:{port}", "mail_from": "help@shop.example"}

    async def handle_DATA(self, _server, _session, envelope):
        if self.refusing:
            return "451 Try later"
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

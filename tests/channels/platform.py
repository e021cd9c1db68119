"""One customer's view of a channel, whatever its kind. The contract suite needs nothing else.

A fake may inherit from Platform for its defaults. It leaves out what its flags rule out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from email import message_from_bytes, policy
from typing import NamedTuple, Protocol

from tests.support.server import Server


class SentFile(NamedTuple):
    name: str
    content_type: str
    content: bytes


def form_of(request):
    """Return a multipart request's fields, each as a text or a SentFile. Names are plain UTF-8."""
    whole = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode() + request.body
    form = {}
    for part in message_from_bytes(whole, policy=policy.HTTP).iter_parts():
        content, name = part.get_payload(decode=True), part.get_filename()
        value = SentFile(name, part.get_content_type(), content) if name else content.decode()
        form[part.get_param("name", header="Content-Disposition")] = value
    return form


@dataclass(frozen=True)
class Shown:
    """One message to the customer. Private notes and the customer's own words are none."""

    text: str = ""
    files: tuple[SentFile, ...] = ()  # fetched, if the platform was given an address
    buttons: tuple[str, ...] = ()  # their labels, yes before no

    @property
    def images(self):
        return tuple(file.content for file in self.files if file.content_type.startswith("image/"))


class Platform(Protocol):
    """Made without arguments, and entered before the server starts. Leaving it fails if it had
    to refuse a malformed request."""

    host: str = ""  # for DESKHAND_ALLOW_HOSTS
    has_buttons: bool = True
    has_files: bool = True
    names_photos: bool = True  # those of customers
    has_ascii_names: bool = False  # for the files that we send
    has_typing: bool = True
    has_staff_replies: bool = True  # from our inbox
    has_outbox: bool = True  # we send to it, so it can be down or refuse
    redelivers: bool = True
    keeps_symbols: bool = True  # speech does not

    def __enter__(self) -> "Platform": ...

    def __exit__(self, *exception) -> None: ...

    def create_channel(self, server: Server, assistant_id: int) -> dict:
        """Through the API. Returns once the customer can write."""

    def say(self, text: str) -> None: ...

    def attach(self, file: SentFile, caption: str) -> None:
        """Sends a file as the platform's app would, an image as a photo."""

    def press(self, label: str) -> None:
        """A button of the latest message that has any."""

    def forge(self, text: str) -> int:
        """Delivers a message with a wrong proof of origin. Gives the HTTP status."""

    def delivery(self, text: str) -> Callable[[], None]:
        """Each call, from any thread, delivers the same message and asserts that it was taken."""

    def shown(self) -> list[Shown]:
        """All so far, in order. It does not wait. A message over the limit is never shown."""

    def saw_typing(self) -> bool: ...

    def go_down(self) -> None:
        """Sends fail in a way that passes. Deliveries to us go on."""

    def refuse(self) -> None:
        """Sends fail for good, as when the customer has blocked the business."""

    def recover(self) -> None:
        """Ends either."""

    def failed_sends(self) -> int:
        """How many messages it has turned away while down or refusing."""

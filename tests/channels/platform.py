"""One customer's view of a channel, whatever its kind. The contract suite needs nothing else.

A fake may inherit from Platform for its defaults. It leaves out what its flags rule out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from tests.support.server import Server


@dataclass(frozen=True)
class Shown:
    """One message to the customer. Private notes and the customer's own words are none."""

    text: str = ""
    images: tuple[bytes, ...] = ()  # fetched, if the platform was given an address
    buttons: tuple[str, ...] = ()  # their labels, yes before no


class Platform(Protocol):
    """Made without arguments, and entered before the server starts. Leaving it fails if it had
    to refuse a malformed request."""

    host: str = ""  # for DESKHAND_ALLOW_HOSTS
    has_buttons: bool = True
    has_images: bool = True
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

"""The ids by which a model names a customer's files: file_12_1 is the first file of entry 12."""

import re

from deskhand.conversations.entries import Attachment, Entry, Message


def seq_in(file_id: str) -> int | None:
    """Return the position of the entry that an id points to, or None if the text is no id."""
    found = re.fullmatch(r"file_([0-9]{1,9})_[0-9]+", file_id)
    return int(found[1]) if found else None


def customer_files(entry: Entry) -> dict[str, Attachment]:
    """Return an entry's files by their ids, if the customer sent it."""
    if not (isinstance(message := entry.body, Message) and message.author == "customer"):
        return {}
    return {f"file_{entry.seq}_{n}": each for n, each in enumerate(message.attachments, 1)}

"""The ids by which a model names a customer's files: file_12_1 is the first file of entry 12."""

from deskhand.conversations.entries import Attachment, Entry, Message


def customer_files(entry: Entry) -> dict[str, Attachment]:
    """Return an entry's files by their ids, if the customer sent it."""
    if not (isinstance(message := entry.body, Message) and message.author == "customer"):
        return {}
    return {f"file_{entry.seq}_{n}": each for n, each in enumerate(message.attachments, 1)}

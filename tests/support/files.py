"""Files as customers send them."""

import io

from PIL import Image

PDF = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"


def picture(format="JPEG", size=(8, 8), **options):
    Image.new("RGB", size, "teal").save(data := io.BytesIO(), format, **options)
    return data.getvalue()


def upload(chat, *files, **fields):
    """Send a message with files, each a name and its bytes. Return the response."""
    parts = [("file", each) for each in files]
    return chat.client.post(f"{chat.path}/messages", data=fields, files=parts)


def attach(chat, *files, **fields):
    """Send a message with files, and return its attachments."""
    response = upload(chat, *files, **fields)
    assert response.status_code == 202, response.text
    return chat.entries("message", seq=response.json()["seq"])[0]["attachments"]


def with_staff(client, contact=None, **fields):
    """Begin a conversation in which no model is asked."""
    chat = client.chat(contact, **fields)
    chat.change(owner="staff")
    return chat

"""Files through the API: attaching them, their limits, and who may fetch them."""

import io

from PIL import Image

from deskhand.base.files import File, file_url_path, save_file


def photo(color="red"):
    Image.new("RGB", (8, 8), color).save(data := io.BytesIO(), "JPEG")
    return data.getvalue()


def upload(chat, *files, **fields):
    parts = [("file", each) for each in files]
    return chat.client.post(f"{chat.path}/messages", data=fields, files=parts)


def test_a_message_with_files_is_stored_once(admin):
    chat = admin.chat()
    chat.change(owner="staff")
    files = [("a.jpg", photo(), "text/html"), ("b.pdf", b"%PDF-1.7")]
    first, repeat = (upload(chat, *files, client_id="1") for _ in range(2))
    assert (first.status_code, first.json()) == (202, repeat.json())
    assert upload(chat, files[0], client_id="1").status_code == 409
    (message,) = chat.entries("message", author="customer")
    assert [each["content_type"] for each in message["attachments"]] == [
        "image/jpeg",
        "application/pdf",
    ]
    assert admin.get(message["attachments"][0]["url"]).content == photo()


def test_only_what_cannot_run_a_script_is_shown_inline(server):
    stranger = server.client(None)
    for stored, served, disposition in [
        ("image/png", "image/png", "inline"),
        ("Audio/Ogg; codecs=opus", "audio/ogg", "inline"),
        ("application/pdf", "application/pdf", "attachment"),
        ("image/svg+xml", "application/octet-stream", "attachment"),
        ("text/html", "application/octet-stream", "attachment"),
        ("text/javascript", "application/octet-stream", "attachment"),
    ]:
        file = File(b"<b>", stored, 'ä"\r\n')
        token = server.run(server.app.db.write(save_file, server.account_id, file))
        response = stranger.get(server.url + file_url_path(token))
        assert (response.content, response.headers["Content-Type"]) == (b"<b>", served)
        name = "filename=\"a___\"; filename*=UTF-8''%C3%A4%22%0D%0A"
        assert response.headers["Content-Disposition"] == f"{disposition}; {name}"
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert response.headers["Content-Security-Policy"] == "sandbox"
    assert stranger.get(server.url + file_url_path("unknown")).status_code == 404

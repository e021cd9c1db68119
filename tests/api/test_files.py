"""Files through the API: attaching them, their limits, and who may fetch them."""

from datetime import UTC, datetime, timedelta

import httpx2
import pytest
import time_machine

from deskhand.base.errors import NotFound, RateLimited
from deskhand.base.file_serving import signed_url
from deskhand.base.files import File, file_url_path, load_conversation_file, save_file, token_in
from deskhand.base.request_body import MEGABYTE
from deskhand.conversations import store
from deskhand.conversations.attachments import spend_allowance
from tests.support.console import Console
from tests.support.files import PDF, attach, picture, upload, with_staff
from tests.support.scripted import says

PHOTO = picture()


def test_a_message_with_files_is_stored_once(admin):
    chat = with_staff(admin)
    files = [("a.jpg", PHOTO, "text/html"), ("Рахунок.pdf", PDF)]
    first, repeat = (upload(chat, *files, client_id="1") for _ in range(2))

    assert (first.status_code, first.json()) == (202, repeat.json())
    for others in ([files[0]], [files[0], ("Рахунок.pdf", PDF.replace(b"7", b"4"))]):
        assert upload(chat, *others, client_id="1").status_code == 409
    (message,) = chat.entries("message", author="customer")
    assert message["text"] == ""
    assert [
        (each["name"], each["content_type"], each["size"]) for each in message["attachments"]
    ] == [
        ("a.jpg", "image/jpeg", len(PHOTO)),
        ("Рахунок.pdf", "application/pdf", len(PDF)),
    ]
    exported = admin.get(f"/contacts/{chat.created['contact']['id']}/export").json()
    assert len(exported["conversations"][0]["files"]) == 2


def test_a_form_waits_for_the_answer_and_carries_a_reply_of_staff(server, admin, model):
    model.will(says("Thank you."))
    chat = admin.chat()
    form = {"data": {"text": "One\r\ntwo", "seen_seq": "0"}, "files": {"file": ("a.jpg", PHOTO)}}

    answer = admin.post(f"{chat.path}/messages?wait=30", **form)

    assert [each["text"] for each in answer.json()["items"]] == ["One\ntwo", "Thank you."]
    assert attach(chat, ("label.pdf", PDF), author="staff")[0]["name"] == "label.pdf"
    assert chat.state()["owner"] == "staff"
    of_backend = server.client("backend").chat(assistant_id=1)
    assert upload(of_backend, ("a", PDF), author="staff").status_code == 403


def test_a_bad_form_names_its_field_and_stores_nothing(admin):
    chat = with_staff(admin)
    for parts, status, field in [
        ([("text", (None, " "))], 422, "text"),
        ([("file", ("empty.jpg", b""))], 422, "file"),
        ([("file", (None, "photo.jpg"))], 422, "file"),
        ([("photo", ("a.jpg", PHOTO))], 422, "file"),
        ([("file", ("a.jpg", PHOTO)), ("txet", (None, "Hi"))], 422, "txet"),
        ([("file", ("a.jpg", PHOTO)), ("text", (None, "x" * 33_000))], 413, "text"),
        ([("file", ("a.jpg", PHOTO))] * 11, 413, "file"),
    ]:
        response = admin.post(f"{chat.path}/messages", files=parts)
        assert (response.status_code, response.json()["field"]) == (status, field), parts
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    cut_off = (
        b'--b\r\nContent-Disposition: form-data; name="text"\r\n\r\nHi\r\n'
        b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nThe first half'
    )
    for body in (b"no form", cut_off):
        assert admin.post(f"{chat.path}/messages", content=body, headers=headers).status_code == 422
    assert chat.entries("message") == []


@pytest.mark.slow
def test_the_largest_files_come_back_whole_and_larger_ones_are_refused(admin):
    chat, largest = with_staff(admin), PDF.ljust(25 * MEGABYTE, b"\xff")

    _, second = attach(chat, ("a.pdf", largest), ("b.pdf", largest))

    assert admin.get(second["url"]).content == largest
    for contents in ([largest + b" "], [largest, largest, PDF]):
        refused = upload(chat, *(("a.pdf", each) for each in contents))
        assert (refused.status_code, "25 MB" in refused.json()["detail"]) == (413, True)


def spend(server, conversation_id, count, megabytes=0):
    files = [File(bytes(megabytes * MEGABYTE or 1), "image/png")] * count

    def count_them(conn):
        spend_allowance(conn, store.load(conn, conversation_id), files)

    server.run(server.app.db.write(count_them))


def test_a_customer_over_the_limit_is_told_when_to_try_again(server, admin):
    chat, other = with_staff(admin), with_staff(admin)
    spend(server, 1, 99)

    refused = upload(chat, ("a", PDF), ("b", PDF), text="Two")

    assert (refused.status_code, chat.texts("customer")) == (429, [])
    assert 3500 < int(refused.headers["Retry-After"]) <= 3600
    for _ in range(2):  # neither the refused files nor a repeat count
        attach(chat, ("a", PDF), client_id="1")
    attach(chat, ("a", PDF), author="staff")
    attach(other, ("a", PDF))
    chat.send("Text still arrives")
    with time_machine.travel(datetime.now(UTC) + timedelta(minutes=61)):
        attach(chat, ("a", PDF))


@pytest.mark.slow
def test_a_day_has_a_limit_for_each_customer_and_each_account(server, admin):
    assistant_id = admin.chat().created["assistant_id"]
    for _ in range(20):
        admin.chat(assistant_id=assistant_id)
    for id in range(1, 21):
        spend(server, id, 20, megabytes=25)

    with pytest.raises(RateLimited, match="500 MB a day"):
        spend(server, 1, 1)
    with pytest.raises(RateLimited, match="10 GB"):
        spend(server, 21, 10, megabytes=25)
    _, other_account = server.add_account("boss@other.example")
    attach(with_staff(other_account), ("a", PDF))


def test_a_file_goes_only_to_those_who_may_read_its_conversation(server, admin):
    other_id, other_admin = server.add_account("boss@other.example")
    backend, chat = server.client("backend"), with_staff(admin)
    url = attach(chat, ("a.jpg", PHOTO))[0]["url"]
    own = backend.chat(assistant_id=1)
    admin.patch(own.path, json={"owner": "staff"})

    for allowed in (admin, server.client("operator")):
        response = allowed.get(url)
        assert (response.content, response.headers["Cache-Control"]) == (PHOTO, "private, no-store")
    for refused in (backend, other_admin, server.client(None)):
        assert (refused.get(url).status_code, refused.head(url).status_code) == (404, 404)
    assert httpx2.get(url, headers={"Authorization": "Bearer wrong"}).status_code == 404
    assert backend.get(attach(own, ("a.jpg", PHOTO))[0]["url"]).content == PHOTO

    as_link = {"headers": {"Accept": "text/html"}, "follow_redirects": True}
    with Console(server, "operator") as staff:
        shown = staff.get(url, **as_link)
        cached = {"If-None-Match": shown.headers["ETag"]}
        assert (shown.content, shown.headers["Content-Security-Policy"]) == (PHOTO, "sandbox")
        assert staff.get(shown.url, headers=cached).status_code == 304
    with Console(server, None) as stranger, Console(server, account_id=other_id) as other:
        for browser in (stranger, other):
            assert browser.get(url, **as_link).status_code == 404
            assert browser.get(shown.url, headers=cached).status_code == 404


def test_a_signed_address_opens_one_file_for_a_while(server, admin):
    chat, stranger = with_staff(admin), server.client(None)
    one, two = (each["url"] for each in attach(chat, ("a.jpg", PHOTO), ("b.pdf", PDF)))
    signed = signed_url(server.app.vault, server.url, one.removeprefix(server.url))

    assert stranger.get(signed).content == PHOTO
    for changed in (signed.replace(one, two), signed.replace("s=", "s=9"), signed + "ä"):
        assert stranger.get(changed).status_code == 404
    with time_machine.travel(datetime.now(UTC) + timedelta(minutes=61)):
        assert stranger.get(signed).status_code == 404


def test_a_conversation_cannot_load_the_file_of_another(server, admin):
    (file,), _ = attach(with_staff(admin), ("a.jpg", PHOTO)), admin.chat()
    token = token_in(file["url"].removeprefix(server.url))

    assert server.run(server.app.db.read(load_conversation_file, 1, token)).content == PHOTO
    with pytest.raises(NotFound):
        server.run(server.app.db.read(load_conversation_file, 2, token))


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

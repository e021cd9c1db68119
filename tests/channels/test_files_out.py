"""How each messenger carries the kinds of file that staff send, and what staff send on it."""

import io
import os
from datetime import timedelta

import pytest
import time_machine
from PIL import Image

from deskhand.base import clock
from deskhand.console.shell.translation import translate_message
from tests.channels.chatwoot.fake import AGENT, Chatwoot
from tests.channels.facebook.fake import Messenger
from tests.channels.instagram.fake import Instagram
from tests.channels.meta.fake_direct import ACCOUNT, CUSTOMER
from tests.channels.platform import SentFile
from tests.channels.telegram.fake import Telegram
from tests.channels.whatsapp.fake import PHONE, WhatsApp
from tests.support.scripted import says
from tests.support.server import Chat, eventually

pytestmark = pytest.mark.slow


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


_FRAMES = [Image.new("RGB", (40, 20), colour) for colour in ("red", "blue")]
FILES = {
    "logo.webp": saved(Image.new("RGBA", (40, 20)), "WEBP"),
    "steps.gif": saved(_FRAMES[0], "GIF", save_all=True, append_images=_FRAMES[1:]),
    "banner.png": saved(Image.new("RGB", (900, 20)), "PNG"),
    "clip.mp4": b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(64),
    "tune.mp3": b"ID3\4" + bytes(64),
    "vorbis.ogg": b"OggS" + bytes(24) + b"\1vorbis",
    "parts.csv": b"part;price\nhinge;4\n",
    "manual.zip": b"PK\3\4" + bytes(64),
}
BILL = SentFile("bill 7.pdf", "application/pdf", b"%PDF-1.4")
# The names under which the files arrive. The others are left out.
ARRIVING = {
    Telegram: list(FILES),
    Chatwoot: list(FILES),
    Messenger: ["logo.jpg", *list(FILES)[1:]],
    WhatsApp: ["logo.jpg", "banner.png", "clip.mp4", "tune.mp3", "parts.csv"],
    Instagram: ["logo.jpg", "banner.png", "clip.mp4"],
}


@pytest.fixture(params=ARRIVING)
def platform(request):
    with request.param() as entered:
        yield entered


@pytest.fixture
def server_settings(platform):
    return {"allow_hosts": platform.host}


@pytest.fixture
def chat(server, admin, platform, model):
    platform.create_channel(server, admin.create("/assistants", name="Ada")["id"])
    model.will(says("Hello."))
    platform.say("Hi")
    eventually(platform.shown)
    return Chat(admin, *admin.items("/conversations"))


@pytest.fixture
def reply(admin, chat, platform):
    def shown_after(text, files):
        before, fields = len(platform.shown()), {"author": "staff", "text": text}
        parts = [("file", each) for each in files.items()]
        admin.post(f"{chat.path}/messages", data=fields, files=parts).raise_for_status()
        chat.send("The end.", author="staff")
        eventually(lambda: [each.text for each in platform.shown()[before:]][-1:] == ["The end."])
        return platform.shown()[before:-1]

    return shown_after


def test_each_kind_of_file_arrives_or_staff_learn_why_not(platform, chat, reply):
    shown = reply("x" * 1025, FILES)

    assert "".join(each.text for each in shown) == "x" * 1025
    arrived = {file.name: file.content for each in shown for file in each.files}
    assert list(arrived) == ARRIVING[type(platform)]
    assert all(content == FILES[name] for name, content in arrived.items() if name in FILES)
    if jpeg := arrived.get("logo.jpg"):
        image = Image.open(io.BytesIO(jpeg))
        assert (image.format, image.getpixel((0, 0))) == ("JPEG", (255, 255, 255))
    notes = [note["text"] for note in chat.entries("note")]
    left_out = [name for name in list(FILES)[1:] if name not in arrived]
    assert [note.split("“")[1].split("”")[0] for note in notes] == left_out
    assert all("überträgt nur" in translate_message("de", note) for note in notes)
    assert len(chat.texts("staff")) == 2


@pytest.mark.parametrize("platform", [WhatsApp], indirect=True)
def test_a_caption_goes_alone_if_its_file_cannot(platform, admin, chat, reply, console):
    (shown,) = reply("Your bill", {BILL.name: BILL.content})
    assert (shown.text, shown.files) == ("Your bill", (BILL,))

    noise = saved(Image.frombytes("RGB", (1400, 1400), os.urandom(3 * 1400**2)), "PNG")
    long_clip = FILES["clip.mp4"] + bytes(16_000_000)
    files = {"manual.zip": FILES["manual.zip"], "clip.mp4": long_clip, "scan.png": noise}
    text, photo = reply("The manual", files)

    assert (text.text, text.files, photo.files[0].name) == ("The manual", (), "scan.jpg")
    assert "only up to 16 MB" in chat.entries("note")[1]["text"]
    assert "“manual.zip” was left out" in console.text(f"/inbox/{chat.id}/entries")
    assert admin.items("/channels")[0]["problem"] is None


@pytest.mark.parametrize("platform", [Instagram], indirect=True)
def test_instagram_gets_an_address_that_expires(platform, reply):
    reply("", {BILL.name: BILL.content})
    url = platform.sent[1]["message"]["attachment"]["payload"]["url"]

    assert platform.http.get(url.partition("?")[0]).status_code == 404
    assert platform.http.get(url).content == BILL.content
    with time_machine.travel(clock.now() + timedelta(minutes=61)):
        assert platform.http.get(url).status_code == 404


@pytest.mark.parametrize("platform", [WhatsApp, Instagram, Chatwoot], indirect=True)
def test_a_file_that_staff_send_on_the_platform_is_shown_by_name(platform, chat, reply):
    reply("", {"manual.zip": FILES["manual.zip"]})  # what was not sent has no echo
    if isinstance(platform, Chatwoot):
        by_staff = {"message_type": "outgoing", "sender": AGENT}
        platform.deliver(platform.message(None, attachments=[platform.hosted(BILL)], **by_staff))
    elif isinstance(platform, WhatsApp):
        document = platform.message("document", {"id": "7", "filename": BILL.name})
        platform.deliver(platform.batch(document | {"to": PHONE}))
    else:
        echo = {"is_echo": True, "attachments": [platform.hosted(BILL, "file")]}
        platform.deliver(platform.batch(platform.item(ACCOUNT, CUSTOMER, message=echo)))

    eventually(lambda: chat.texts("staff")[-1].endswith("] bill 7.pdf"))

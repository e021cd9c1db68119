import pytest

from deskhand.channels.messaging.events import Media
from deskhand.channels.telegram.incoming import parse_events, parse_updates
from tests.channels.telegram.fake import ANNA, CHAT

PLACE = {"latitude": 52.52, "longitude": 13.405}


def events(kind="message", **content):
    message = {"message_id": 1, "date": 1_800_000_000, "chat": CHAT, "from": ANNA} | content
    return parse_events(parse_updates([{"update_id": 1, kind: message}]), "7")


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ({"text": "/human@shop_bot now\nplease"}, "/human now\nplease"),
        ({"text": "/starter kit"}, "/starter kit"),
        ({"location": PLACE}, "[location] 52.52, 13.405"),
        (
            {"location": PLACE, "venue": {"title": "Café", "address": "Main St 1"}},
            "[location] Café; Main St 1; 52.52, 13.405",
        ),
        ({"sticker": {"emoji": "👍"}}, ""),
    ],
)
def test_what_a_message_says(content, text):
    assert [event.text for event in events(**content)] == [text]


def test_the_largest_size_of_a_photo_is_taken():
    sizes = [{"file_id": str(width), "width": width} for width in (90, 1280, 320)]
    (photo,) = events(photo=sizes, caption="Broken")

    assert (photo.text, photo.media) == ("Broken", (Media("1280"),))


def test_groups_edits_and_notices_are_left_out():
    assert events(text="Hi", chat={"id": -5, "type": "supergroup"}) == []
    assert events("edited_message", text="yes") == []
    assert events(pinned_message={"message_id": 1}) == []


@pytest.mark.parametrize(("owner", "phone"), [(ANNA["id"], "+4915112345"), (8, None), (None, None)])
def test_only_ones_own_card_proves_a_phone_number(owner, phone):
    (event,) = events(contact={"phone_number": "4915112345", "user_id": owner})

    assert (event.customer.contact.phone, event.customer.contact.verified) == (phone, bool(phone))

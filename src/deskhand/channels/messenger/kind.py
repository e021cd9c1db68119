"""Messenger as a kind of channel."""

from deskhand.channels.messenger.config import MessengerConfig
from deskhand.channels.messenger.messenger import PageMessenger
from deskhand.channels.meta.direct import image_router
from deskhand.channels.meta.webhook import addresses
from deskhand.channels.seam import Kind

MESSENGER = Kind(
    name="messenger",
    title="Messenger",
    description="Messages to your Facebook Page.",
    config=MessengerConfig,
    addresses=addresses,
    router=image_router("messenger"),
    messenger=PageMessenger,
    steps=(
        "Create an app with Messenger at developers.facebook.com, and connect your Page.",
        "Enter the Page ID, the Page's access token and the app secret here.",
        "Save this channel. At Meta, enter its webhook address and your verify token.",
        "Subscribe to the webhook fields messages, messaging_postbacks and message_echoes.",
        "Switch the app to Live. Meta may ask for App Review before customers can write.",
    ),
)

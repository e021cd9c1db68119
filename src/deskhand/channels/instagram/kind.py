"""Instagram as a kind of channel."""

from deskhand.channels.instagram.config import InstagramConfig
from deskhand.channels.instagram.messenger import InstagramMessenger
from deskhand.channels.meta.direct import image_router
from deskhand.channels.meta.webhook import addresses
from deskhand.channels.seam import Kind

INSTAGRAM = Kind(
    name="instagram",
    title="Instagram",
    description="Direct messages to your professional Instagram account.",
    config=InstagramConfig,
    addresses=addresses,
    router=image_router("instagram"),
    messenger=InstagramMessenger,
    steps=(
        "Create an app with Instagram at developers.facebook.com, and add your account.",
        "Enter the account ID, its token and the Instagram app secret here.",
        "If you use a linked Page's token instead, enter the Meta app's own secret.",
        "Save this channel. At Meta, enter its webhook address and your verify token.",
        "Subscribe to the webhook fields messages and messaging_postbacks.",
        "Switch the app to Live. Meta may ask for App Review before customers can write.",
    ),
)

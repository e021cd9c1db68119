"""WhatsApp as a kind of channel."""

from deskhand.channels.meta.webhook import addresses
from deskhand.channels.seam import Kind
from deskhand.channels.whatsapp.config import WhatsAppConfig
from deskhand.channels.whatsapp.messenger import WhatsAppMessenger

WHATSAPP = Kind(
    name="whatsapp",
    title="WhatsApp",
    description="Your business number, through Meta's Cloud API.",
    config=WhatsAppConfig,
    addresses=addresses,
    messenger=WhatsAppMessenger,
    steps=(
        "Create an app with WhatsApp at developers.facebook.com, and add your number.",
        "Enter the phone number ID, the app secret and a system user's permanent token here.",
        "Save this channel. At Meta, enter its webhook address and your verify token.",
        "Subscribe to the webhook fields messages and smb_message_echoes.",
        "Subscribe the app to your WhatsApp Business account, and switch it to Live.",
    ),
)

"""The phone as a kind of channel."""

from deskhand.channels.seam import Kind
from deskhand.channels.twilio_voice.config import PhoneConfig
from deskhand.channels.twilio_voice.outgoing import webhook_url
from deskhand.channels.twilio_voice.routes import KIND, router

TWILIO_VOICE = Kind(
    name=KIND,
    title="Phone",
    description="Answers calls to a Twilio number.",
    config=PhoneConfig,
    addresses=lambda channel, public_url: {"webhook_url": webhook_url(channel, public_url)},
    router=router,
    steps=(
        "In the Twilio console, accept the AI terms in the voice settings.",
        "Enter the account's auth token here, and save.",
        "Set the number's webhook for incoming calls to the webhook URL, with HTTP POST.",
        "Call the number.",
    ),
)

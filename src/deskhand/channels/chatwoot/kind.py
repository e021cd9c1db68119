"""Chatwoot as a kind of channel."""

from deskhand.channels.chatwoot.config import ChatwootConfig
from deskhand.channels.chatwoot.messenger import Chatwoot
from deskhand.channels.messaging.messenger import webhook_url
from deskhand.channels.seam import Kind

CHATWOOT = Kind(
    name="chatwoot",
    title="Chatwoot",
    description="Answers as a bot in your Chatwoot inbox, and hands over to your team there.",
    config=ChatwootConfig,
    addresses=lambda channel, public_url: {"webhook_url": webhook_url(channel, public_url)},
    messenger=Chatwoot,
    steps=(
        "In Chatwoot, add a bot under Settings, Bots. Any webhook URL will do for now.",
        "Enter the bot's access token and webhook secret here, and save.",
        "Copy the webhook URL from this page into the bot in Chatwoot.",
        "Choose the bot in your Chatwoot inbox's settings, under Bot Configuration.",
    ),
)

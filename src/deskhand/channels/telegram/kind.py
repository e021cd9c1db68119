"""Telegram as a kind of channel."""

from deskhand.channels.messaging.messenger import webhook_url
from deskhand.channels.seam import Kind
from deskhand.channels.store import Channel
from deskhand.channels.telegram.config import TelegramConfig
from deskhand.channels.telegram.messenger import TelegramMessenger


def _addresses(channel: Channel, public_url: str) -> dict[str, str]:
    if channel.config["mode"] == "polling":
        return {}
    return {"webhook_url": webhook_url(channel, public_url)}


TELEGRAM = Kind(
    name="telegram",
    title="Telegram",
    description="A Telegram bot. All it needs is a bot token.",
    config=TelegramConfig,
    addresses=_addresses,
    messenger=TelegramMessenger,
    steps=(
        "In Telegram, send /newbot to @BotFather and choose a name.",
        "Enter the token that it gives you here, and save.",
        "Open your bot in Telegram and press Start.",
    ),
)

"""The list of all kinds of channel. The API, the console and configuration files follow it."""

from deskhand.channels.chatwoot.adapter import CHATWOOT
from deskhand.channels.facebook.adapter import FACEBOOK
from deskhand.channels.instagram.adapter import INSTAGRAM
from deskhand.channels.interface import ChannelAdapter, ChannelKind
from deskhand.channels.store import Channel
from deskhand.channels.telegram.adapter import TELEGRAM
from deskhand.channels.twilio_voice.routes import TWILIO_VOICE
from deskhand.channels.whatsapp.adapter import WHATSAPP
from deskhand.channels.widget.routes import WIDGET
from deskhand.services import Services

_ALL = [WIDGET, TELEGRAM, CHATWOOT, WHATSAPP, INSTAGRAM, FACEBOOK, TWILIO_VOICE]
KINDS: dict[str, ChannelKind] = {kind.name: kind for kind in _ALL}
ADAPTERS = {name: kind.adapter for name, kind in KINDS.items() if kind.adapter}


def adapter_for(app: Services, channel: Channel) -> ChannelAdapter:
    """Build the adapter of a channel on a messaging platform."""
    return ADAPTERS[channel.kind](app, channel)

"""Every kind of channel."""

from deskhand.channels.chatwoot.adapter import CHATWOOT
from deskhand.channels.facebook.adapter import MESSENGER
from deskhand.channels.instagram.adapter import INSTAGRAM
from deskhand.channels.seam import Kind
from deskhand.channels.telegram.adapter import TELEGRAM
from deskhand.channels.twilio_voice.routes import TWILIO_VOICE
from deskhand.channels.whatsapp.adapter import WHATSAPP
from deskhand.channels.widget.kind import WIDGET

_ALL = [
    WIDGET,
    TELEGRAM,
    CHATWOOT,
    WHATSAPP,
    INSTAGRAM,
    MESSENGER,
    TWILIO_VOICE,
]
KINDS: dict[str, Kind] = {kind.name: kind for kind in _ALL}

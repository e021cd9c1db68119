"""Every kind of channel."""

from deskhand.channels.chatwoot.kind import CHATWOOT
from deskhand.channels.instagram.kind import INSTAGRAM
from deskhand.channels.messenger.kind import MESSENGER
from deskhand.channels.seam import Kind
from deskhand.channels.telegram.kind import TELEGRAM
from deskhand.channels.twilio_voice.kind import TWILIO_VOICE
from deskhand.channels.whatsapp.kind import WHATSAPP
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

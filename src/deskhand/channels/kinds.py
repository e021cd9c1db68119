"""Every kind of channel."""

from deskhand.channels.chatwoot.kind import CHATWOOT
from deskhand.channels.seam import Kind
from deskhand.channels.telegram.kind import TELEGRAM
from deskhand.channels.widget.kind import WIDGET

_ALL = [
    WIDGET,
    TELEGRAM,
    CHATWOOT,
]
KINDS: dict[str, Kind] = {kind.name: kind for kind in _ALL}

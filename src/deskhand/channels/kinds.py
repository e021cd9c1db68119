"""Every kind of channel."""

from deskhand.channels.seam import Kind
from deskhand.channels.widget.kind import WIDGET

_ALL = [
    WIDGET,
]
KINDS: dict[str, Kind] = {kind.name: kind for kind in _ALL}

from deskhand.channels.kinds import KINDS
from deskhand.channels.messaging.messenger import Messenger
from deskhand.channels.store import Channel
from deskhand.services import Services

MESSENGERS = {name: kind.messenger for name, kind in KINDS.items() if kind.messenger}


def messenger_for(app: Services, channel: Channel) -> Messenger:
    return MESSENGERS[channel.kind](app, channel)

"""The ways in which a model's server stalls or fails, as steps for the scripted model."""

import time

from tests.support.loopback import DROP, Answer
from tests.support.scripted import chunk, event_stream

LONGER = "Sorry, this is taking longer than usual. I am still working on it."
_STREAM = {"Content-Type": "text/event-stream"}


def silent(server):
    """Accept the request, and send not even headers."""
    return lambda _: server.closing.wait() and DROP


def stalls(server, *first, ping=b""):
    """Send the headers and these bytes, and then nothing but the ping."""

    def body():
        yield from first
        while not server.closing.wait(0.02):
            yield from filter(None, [ping])

    return lambda _: Answer(200, body(), _STREAM)


def deltas(*each):
    return event_stream(*map(chunk, each)).body


def trickles(answer, pause):
    def body():
        for event in answer.body:
            time.sleep(pause)
            yield event

    return Answer(200, body(), answer.headers)

"""Graph's errors, sorted by their code, since throttling can come as HTTP 400."""

from pydantic import BaseModel

from deskhand.base.errors import UpstreamError

WINDOW_CLOSED = (
    "Meta allows a reply only within 24 hours of the customer's last message. "
    "Reach them another way, or wait until they write."
)

_PASSING = {1, 2, 131000, 131016, 131057, 133004}
# Seconds to wait where Meta does not say.
_THROTTLED = {4: 60, 17: 60, 32: 60, 80006: 60, 80007: 60, 613: 5, 130429: 1, 131056: 6}
_BAD_TOKEN = "Meta refuses the access token. Enter a new one in the channel's settings."
_UNREACHABLE = "The customer cannot be reached there."
_ADVICE: dict[int | tuple[int, int | None], str] = {
    0: _BAD_TOKEN,
    190: _BAD_TOKEN,
    131047: WINDOW_CLOSED,
    (10, 2534022): WINDOW_CLOSED,
    (10, 2018278): WINDOW_CLOSED,
    551: _UNREACHABLE,
    131026: _UNREACHABLE,
    (200, 1545041): _UNREACHABLE,
    (10, 2018108): _UNREACHABLE,
    (100, 2534014): _UNREACHABLE,
    (200, 2534041): "Allow access to messages in the Instagram app's settings.",
    131030: "Add the customer's number to the test number's list of recipients.",
    131042: "Check the payment method of the WhatsApp Business account.",
}


class _Data(BaseModel):
    details: str = ""


class GraphError(BaseModel):
    code: int
    error_subcode: int | None = None
    message: str = ""
    title: str = ""
    is_transient: bool = False
    error_data: _Data | str | None = None

    def explained(self, token: str) -> str:
        advice = _ADVICE.get((self.code, self.error_subcode)) or _ADVICE.get(self.code, "")
        details = self.error_data.details if isinstance(self.error_data, _Data) else ""
        # Meta quotes a token that it finds malformed.
        words = (details or self.message or self.title).replace(token, "[token]")[:300]
        return f"{advice} Meta's error {self.code}: {words}".strip()

    def as_upstream(self, token: str, status: int, retry_after: float | None) -> UpstreamError:
        known_to_pass = self.code in _PASSING or self.code in _THROTTLED or self.is_transient
        return UpstreamError(
            self.explained(token),
            permanent=not (known_to_pass or may_pass(status)),
            retry_after=retry_after or _THROTTLED.get(self.code),
        )


def may_pass(status: int) -> bool:
    return status in (408, 429) or status >= 500

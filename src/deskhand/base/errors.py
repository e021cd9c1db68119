"""Errors, sorted by who can fix them."""

from typing import ClassVar


class CallerError(Exception):
    """The caller can fix it. The message names the cause and, where there is one, the cure."""

    code: ClassVar[str]

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field


class Invalid(CallerError):
    code = "invalid"


class Unauthenticated(CallerError):
    code = "unauthenticated"


class Forbidden(CallerError):
    code = "forbidden"


class NotFound(CallerError):
    code = "not_found"


class Conflict(CallerError):
    code = "conflict"


class TooLarge(CallerError):
    code = "too_large"


class UpstreamError(Exception):
    """Another system failed. Time fixes it, or an admin if it is permanent.

    Staff read the message, so it never holds a secret.
    """

    def __init__(
        self, message: str, *, permanent: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.permanent = permanent
        self.retry_after = retry_after

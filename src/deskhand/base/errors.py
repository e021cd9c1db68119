"""Errors, sorted by who can fix them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar


class CallerError(Exception):
    """The caller can fix it. The message names the cause and, where there is one, the cure."""

    code: ClassVar[str]
    status: ClassVar[int]  # over HTTP

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field

    @property
    def explanation(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class Invalid(CallerError):
    code = "invalid"
    status = 422


class Unauthenticated(CallerError):
    code = "unauthenticated"
    status = 401


class Forbidden(CallerError):
    code = "forbidden"
    status = 403


class NotFound(CallerError):
    code = "not_found"
    status = 404


class Conflict(CallerError):
    code = "conflict"
    status = 409


class PreconditionFailed(CallerError):
    code = "precondition_failed"
    status = 412


class TooLarge(CallerError):
    code = "too_large"
    status = 413


class RateLimited(CallerError):
    code = "rate_limited"
    status = 429

    def __init__(self, message: str, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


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


@contextmanager
def errors_in_field(field: str) -> Iterator[None]:
    """Attribute any Invalid that the block raises to this field."""
    try:
        yield
    except Invalid as error:
        raise Invalid(error.message, field=field) from None

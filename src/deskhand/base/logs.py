"""The server's own log. It holds ids and causes, never what customers wrote, nor a secret."""

import logging
import re
import secrets
import sys
import time
import traceback
from contextlib import suppress

import structlog
from structlog.processors import JSONRenderer

from deskhand.base import metrics

logger = structlog.get_logger()

_QUOTING_BEGINS = re.compile(r"""[\n:=({\[<"]|\B'""")
_QUIET_SECONDS = 60
_outages: dict[str | None, tuple[float, str]] = {}  # by cause: when it was logged, and its id


def configure_logging(level: str, form: str | None = "text") -> None:
    """Set up the log. Without a form, a terminal gets text and anything else JSON."""
    terminal = sys.stderr.isatty()
    as_json = writes_json(form)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            JSONRenderer() if as_json else structlog.dev.ConsoleRenderer(colors=terminal),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Stderr(),
    )
    # Libraries stay at warnings whatever our level: below that they print URLs and bodies.
    logging.basicConfig(level=logging.WARNING, handlers=[_LibraryHandler()])
    logging.captureWarnings(True)


def writes_json(form: str | None) -> bool:
    return form == "json" or (form is None and not sys.stderr.isatty())


def strip_quoted_input(text: str) -> str:
    """Return the start of another program's message, up to where it may quote its input."""
    return _QUOTING_BEGINS.split(text[:200], maxsplit=1)[0].strip()


class _Stderr:
    def write(self, line: str) -> None:
        """Write a line if possible. A full disk must not end a loop such as the worker's."""
        with suppress(OSError):
            sys.stderr.write(line + "\n")
            sys.stderr.flush()

    debug = info = warning = error = critical = write


class _LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Log a library's message without its values, which may quote input."""
        error = record.exc_info[0] if record.exc_info else None
        message = (
            strip_quoted_input(record.msg)
            if isinstance(record.msg, str)
            else type(record.msg).__name__
        )
        write = logger.error if record.levelno >= logging.ERROR else logger.warning
        place = f"{record.filename}:{record.lineno}"
        write(message, library=record.name, at=place, error=error and error.__name__)


def log_bug(error: BaseException, **context: object) -> str:
    """Log an unexpected error and return its id. Its text is left out, as it may quote input.

    A full or absent database fails every request and task, so each cause is logged once a minute.
    """
    metrics.ERRORS.inc()
    error_id = secrets.token_hex(6)
    origin = getattr(error, "orig", error)
    cause = getattr(origin, "sqlite_errorname", None) or getattr(origin, "sqlstate", None)
    if type(error).__name__ == "OperationalError":  # by name, as SQLAlchemy is slow to import
        if cause in _outages and time.monotonic() - _outages[cause][0] < _QUIET_SECONDS:
            return _outages[cause][1]
        _outages[cause] = time.monotonic(), error_id
    logger.error(
        "unexpected error",
        error_id=error_id,
        error=f"{type(error).__name__} ({cause})" if cause else type(error).__name__,
        stack="".join(traceback.format_tb(error.__traceback__)),
        **context,
    )
    return error_id

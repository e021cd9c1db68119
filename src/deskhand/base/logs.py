"""The server's own log. It holds ids and causes, never what customers wrote, nor a secret."""

import logging
import secrets
import sys
import traceback

import structlog
from structlog.processors import JSONRenderer

from deskhand.base import metrics

log = structlog.get_logger()


def configure_logging(level: str, form: str | None = "text") -> None:
    """Without a form, a terminal gets text and anything else gets JSON."""
    terminal = sys.stderr.isatty()
    as_json = form == "json" or (form is None and not terminal)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            JSONRenderer() if as_json else structlog.dev.ConsoleRenderer(colors=terminal),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    # Libraries stay at warnings whatever our level: below that they print URLs and bodies.
    logging.basicConfig(level=logging.WARNING, handlers=[_Libraries()])


class _Libraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Without the values that a library puts into its message, which may quote input."""
        error = record.exc_info[0] if record.exc_info else None
        message = str(record.msg).partition("\n")[0]
        log.warning(message, library=record.name, error=error and error.__name__)


def log_bug(error: BaseException, **context: object) -> str:
    """Gives the id under which it was logged. The error's text is left out: it may quote input."""
    metrics.ERRORS.inc()
    error_id = secrets.token_hex(6)
    origin = getattr(error, "orig", error)
    cause = getattr(origin, "sqlite_errorname", None) or getattr(origin, "sqlstate", None)
    log.error(
        "unexpected error",
        error_id=error_id,
        error=f"{type(error).__name__} ({cause})" if cause else type(error).__name__,
        stack="".join(traceback.format_tb(error.__traceback__)),
        **context,
    )
    return error_id

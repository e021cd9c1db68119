"""The server's own log. It holds ids and causes, never what customers wrote, nor a secret."""

import logging
import secrets
import sys
import traceback

import structlog

log = structlog.get_logger()


def configure_logging(level: str) -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty()),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    # Libraries stay at warnings whatever our level: below that they print URLs and bodies.
    logging.basicConfig(level=logging.WARNING, format="%(name)s: %(message)s")


def log_bug(error: BaseException, **context: object) -> str:
    """Gives the id under which it was logged. The error's text is left out: it may quote input."""
    error_id = secrets.token_hex(6)
    cause = getattr(getattr(error, "orig", None), "sqlite_errorname", None)
    log.error(
        "unexpected error",
        error_id=error_id,
        error=f"{type(error).__name__} ({cause})" if cause else type(error).__name__,
        stack="".join(traceback.format_tb(error.__traceback__)),
        **context,
    )
    return error_id

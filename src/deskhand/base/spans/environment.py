"""Reads from the standard OTEL_* variables whether spans go out, and through which exporters."""

import os

from deskhand.base.errors import Invalid
from deskhand.base.logs import logger
from deskhand.base.spans.interface import Tracer, Variable


def open_tracer() -> Tracer:
    """Return the tracer that the variables ask for. Without them, the SDK is not even imported.

    A wrong value is logged and stops nothing, since a platform may set these variables for all of
    its programs.
    """
    if not (names := _exporter_names()):
        return Tracer()
    from deskhand.base.spans.exporters import build_exporter
    from deskhand.base.spans.sdk import SdkTracer

    try:
        protocol, endpoint = _read_otlp("PROTOCOL"), _read_otlp("ENDPOINT")
        return SdkTracer([build_exporter(name, protocol, endpoint) for name in names])
    except Invalid as error:
        cause = error.explanation
    except (ValueError, RuntimeError, OSError) as error:  # the SDK's own checks
        cause = f"An OTEL_* variable is not valid: {error}"
    logger.error("traces are off", cause=cause)
    return Tracer()


def _read_otlp(suffix: str) -> Variable:
    """Return an OTLP setting. The variable for traces wins over the general one."""
    name = f"OTEL_EXPORTER_OTLP_TRACES_{suffix}"
    if not _read(name):
        name = f"OTEL_EXPORTER_OTLP_{suffix}"
    return Variable(name, _read(name))


def _exporter_names() -> set[str]:
    if _read("OTEL_SDK_DISABLED").lower() == "true":
        return set()
    # OpenTelemetry's own default would send to localhost, although nobody has asked for traces.
    default = "otlp" if _read_otlp("ENDPOINT").value else "none"
    listed = _read("OTEL_TRACES_EXPORTER").lower() or default
    return {name.strip() for name in listed.split(",")} - {"none", ""}


def _read(name: str) -> str:
    return os.environ.get(name, "").strip()

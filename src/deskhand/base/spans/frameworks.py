"""Switches FastAPI's own telemetry off, which starts as soon as anything sets a global provider."""

from fastapi.telemetry import TelemetryConfig

# It would record URLs, some of which hold a token, and the messages of exceptions.
NO_TELEMETRY = TelemetryConfig(tracing=False, metrics=False, logs=False, auto_configure=False)

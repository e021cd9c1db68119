"""Prometheus metrics. Each server counts its own work, and no label holds users' text."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120)

TURN_SECONDS = Histogram("deskhand_turn_seconds", "The length of a turn.", buckets=_SECONDS)
FALLBACKS = Counter("deskhand_fallbacks", "Turns that broke down and went to staff.")
MODEL_SECONDS = Histogram("deskhand_model_seconds", "One request to a model.", buckets=_SECONDS)
MODEL_FAILURES = Counter("deskhand_model_failures", "Failed requests to a model.", ["kind"])
TOKENS = Counter("deskhand_tokens", "Tokens that models read and wrote.", ["kind"])
CALLS = Counter("deskhand_calls", "Calls of tools.", ["outcome"])
CALL_SECONDS = Histogram("deskhand_call_seconds", "One call of a tool.", buckets=_SECONDS)
ERRORS = Counter("deskhand_errors", "Unexpected errors, each of which is in the log.")
TRANSACTION_SECONDS = Histogram(
    "deskhand_transaction_seconds",
    "One transaction, without its commit. A turn's short reads are left out.",
    ["kind", "name"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.25, 1, 5, 30),
)
JOBS = Gauge("deskhand_jobs", "Jobs that wait or run, on all servers.")

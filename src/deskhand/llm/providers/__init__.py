"""Models that run elsewhere. Only `endpoint` and `model` may be imported on the event loop."""

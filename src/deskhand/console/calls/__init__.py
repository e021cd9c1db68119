"""The trace of every call."""

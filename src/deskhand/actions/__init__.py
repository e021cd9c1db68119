"""The checks around every call."""

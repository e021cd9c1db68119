"""The append-only log, who owns it, and the contact behind it."""

"""Durable background work: enqueued in the caller's transaction, one at a time for each key."""

"""Approvals, unknown outcomes and recent writes."""

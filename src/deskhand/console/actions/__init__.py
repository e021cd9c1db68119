"""The Actions page: approvals, unknown outcomes and recent writes."""

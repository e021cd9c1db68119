"""Accounts, their staff, roles and API tokens."""

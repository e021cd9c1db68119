"""Staff, their roles, and invitations."""

"""The Team page: staff, their roles, and invitations."""

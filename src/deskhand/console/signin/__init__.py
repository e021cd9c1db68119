"""The ways in: first start, signing in, invitations and password resets."""

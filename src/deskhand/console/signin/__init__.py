"""The pages before a login: first start, signing in, invitations and password resets."""

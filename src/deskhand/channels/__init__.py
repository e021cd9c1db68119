"""The ways in and out. Each folder is one kind of channel."""

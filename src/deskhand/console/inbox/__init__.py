"""The inbox: its pages in `routes`, live `events`, and the `transcript` of a conversation."""

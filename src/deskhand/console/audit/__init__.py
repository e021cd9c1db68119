"""The audit log page: who changed the set-up or the team, and who approved what."""

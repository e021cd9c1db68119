"""Replays recorded airline conversations against the airline's policy, written as rules."""

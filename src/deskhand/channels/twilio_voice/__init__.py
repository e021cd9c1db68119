"""Phone calls through Twilio ConversationRelay, which does the speech in both directions."""

"""Phone calls through Twilio ConversationRelay, which does the speech in both directions.

Start with `routes.py`. `calls.py` stores each stage of a call, and `relay.py` runs its socket.
`speech.py` makes text speakable, and `playback.py` tracks what the caller has heard.
"""

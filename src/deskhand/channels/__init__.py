"""The ways in and out. Each kind of channel has a folder, and a line in `registry.py`.

Start with `interface.py`, which says what a kind supplies. `manage.py` and `store.py` keep the
channels that admins set up.

A messaging platform (`telegram`, `whatsapp`, `instagram`, `facebook`, `chatwoot`) is an
`adapter.py`, which the shared pipeline in `messaging` drives. A kind with a live connection
(`widget`, `twilio_voice`) has its own `routes.py` instead. Either file ends with the `ChannelKind`.
"""

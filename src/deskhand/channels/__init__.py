"""The ways in and out. Each kind of channel has a folder, and a line in `registry.py`.

Start with `interface.py`, which says what a kind supplies. A messaging platform, such as
`telegram`, has an `adapter.py` that the pipeline in `messaging` drives. A kind whose
customers connect to us (`widget`, `twilio_voice`) has a `routes.py` instead. Either file ends with
the `ChannelKind`. `manage.py` and `store.py` keep the channels that admins set up.
"""

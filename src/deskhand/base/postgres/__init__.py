"""PostgreSQL, for several servers: the `database`, a job `worker` and a `relay` of signals.

`database` and `relay` need the `postgres` extra, so they are imported only when they are used.
"""

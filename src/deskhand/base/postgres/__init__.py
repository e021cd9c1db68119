"""PostgreSQL, for several servers: the `database`, a job `worker` and a `relay` of signals.

It needs the `postgres` extra, so it is imported only when it is used.
"""

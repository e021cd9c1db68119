"""PostgreSQL, for any number of servers. It needs the `postgres` extra."""

"""The `deskhand` command. Start with `main`, which lists the commands.

A command imports the server's libraries inside its function, which keeps --help quick.
"""

"""What the tool editor offers: a `preview`, a connection test (`probe`), and `warnings`."""

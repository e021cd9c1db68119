"""What the tool editor offers: a `preview`, a test (`probe`), fields to choose, and `warnings`."""

"""The inbox, and the live transcript that the playground shows too."""

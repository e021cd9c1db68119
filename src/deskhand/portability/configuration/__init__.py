"""Configuration as code: an account's assistants, tools, channels and documents as one YAML file.

`exporter` writes the file, `loader` reads it, and `reconciler` makes an account match it. What
differs between the kinds of resource is in `sections`.
"""

from deskhand.portability.configuration.exporter import Export, export
from deskhand.portability.configuration.loader import Configuration, read
from deskhand.portability.configuration.reconciler import Change, apply

__all__ = ["Change", "Configuration", "Export", "apply", "export", "read"]

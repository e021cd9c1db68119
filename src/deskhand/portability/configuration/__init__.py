"""Configuration as code: an account's assistants, tools, channels and documents as one YAML file.

`exporter` writes the file, `loader` reads it, and `reconciler` makes an account match it. What
differs between the kinds of resource is in `sections`.
"""

from deskhand.portability.configuration.applying import apply
from deskhand.portability.configuration.difference import Change
from deskhand.portability.configuration.exporting import Export, export
from deskhand.portability.configuration.reading import Configuration, read

__all__ = ["Change", "Configuration", "Export", "apply", "export", "read"]

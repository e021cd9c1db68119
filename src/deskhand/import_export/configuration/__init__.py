"""Configuration as code: an account's assistants, tools, channels and documents as one YAML file.

`exporter` writes the file, `loader` reads it, and `reconciler` makes an account match it. What
differs between the kinds of resource is in `sections`.
"""

from deskhand.import_export.configuration.exporter import Export, export
from deskhand.import_export.configuration.loader import Configuration, read
from deskhand.import_export.configuration.reconciler import ResourceChange, apply

__all__ = ["Configuration", "Export", "ResourceChange", "apply", "export", "read"]

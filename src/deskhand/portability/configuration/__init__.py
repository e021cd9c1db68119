"""An account's assistants, tools, channels and knowledge sources as one YAML file."""

from deskhand.portability.configuration.applying import apply
from deskhand.portability.configuration.difference import Change
from deskhand.portability.configuration.exporting import Export, export
from deskhand.portability.configuration.reading import Configuration, read

__all__ = ["Change", "Configuration", "Export", "apply", "export", "read"]

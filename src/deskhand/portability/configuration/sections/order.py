"""One module for each section of the file. `interface` says what each must provide."""

from typing import Any

from deskhand.portability.configuration.sections.assistants import Assistants
from deskhand.portability.configuration.sections.channels import Channels
from deskhand.portability.configuration.sections.knowledge import Knowledge
from deskhand.portability.configuration.sections.seam import Section
from deskhand.portability.configuration.sections.tools import Tools

# The order of applying: each section refers only to those before it.
IN_ORDER: tuple[type[Section[Any]], ...] = (Tools, Assistants, Channels, Knowledge)

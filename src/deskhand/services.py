"""What a running Deskhand is made of. `app` builds it; routes and commands use it."""

from dataclasses import dataclass

from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.secrets import Vault
from deskhand.base.settings import Settings
from deskhand.llm.models import Models


@dataclass(frozen=True)
class Services:
    settings: Settings
    db: Database
    vault: Vault
    egress: Egress
    models: Models

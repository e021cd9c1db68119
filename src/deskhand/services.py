"""The bundle of shared services. Routes, jobs and commands receive it as `app`."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from deskhand.base.admission import AdmissionControl
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.secrets import Vault
from deskhand.base.settings import Settings
from deskhand.base.spans.interface import Tracer
from deskhand.knowledge.knowledge_base import KnowledgeBase
from deskhand.llm.health import ModelHealth
from deskhand.llm.interface import Model
from deskhand.llm.models import Models
from deskhand.tools.compiled import StoredTool
from deskhand.tools.interface import Tool

_MAX_FILE_READERS = 4  # processes, for all customers together
_MAX_UPLOADS_IN_MEMORY = 2  # messages of up to 50 MB each


@dataclass
class Services:
    settings: Settings
    db: Database
    vault: Vault
    egress: Egress
    models: Models
    knowledge: KnowledgeBase
    tracer: Tracer
    stand_in: Callable[[StoredTool, Tool], Tool] | None = None  # a scenario's, for a real tool
    real_db: Database | None = None  # the installation's, while `db` is a scenario's scratch copy
    bound_url: str = ""  # set once the server listens
    has_sample_week: bool = False  # the demo has stored invented conversations
    # Whether each model has ever begun a reply with reasoning that had no opening tag.
    reasons_aloud: WeakKeyDictionary[Model, bool] = field(default_factory=WeakKeyDictionary)
    model_health: WeakKeyDictionary[Model, ModelHealth] = field(default_factory=WeakKeyDictionary)
    file_readers: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(_MAX_FILE_READERS)
    )
    uploads_in_memory: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(_MAX_UPLOADS_IN_MEMORY)
    )
    admission: AdmissionControl = field(init=False)

    def __post_init__(self) -> None:
        self.admission = AdmissionControl(self.settings.max_turns)

    @property
    def public_url(self) -> str:
        return self.settings.public_url or self.bound_url

"""ETags and version routes, which tools, assistants, channels and documents share."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, TypeVar

import sqlalchemy as sa
from fastapi import APIRouter, Depends, Header, Path, Query, Response
from pydantic import BaseModel, Field

from deskhand.api.dependencies import App, Paging, PathId, Staff
from deskhand.base.etags import Precondition
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page
from deskhand.base.validation import MAX_ID
from deskhand.operations.version_history import load_content, read_history
from deskhand.services import Services
from deskhand.versions.store import KEPT_VERSIONS, SubjectKind, current_etag

T = TypeVar("T")


async def _precondition(
    if_match: Annotated[
        list[str] | None, Header(description="The `ETag` that you read. A stale one gets 412.")
    ] = None,
) -> Precondition:
    return Precondition(None if if_match is None else ",".join(if_match))


IfMatch = Annotated[Precondition, Depends(_precondition)]
VersionNumber = Annotated[int, Path(ge=0, le=MAX_ID)]
KeepSecrets = Annotated[bool, Query(description="Leaves the present credentials as they are.")]


class Version(BaseModel):
    version: int
    at: datetime
    by: str | None = Field(description="A person or token. Null from before versions were kept.")
    changed: list[str] = Field(description="The fields that differ from the version before.")
    restored_from: int | None


class VersionWithFields(Version):
    fields: JsonObject = Field(description="All but the secrets.")


async def with_etag(
    app: Services,
    response: Response,
    kind: SubjectKind,
    id: int,
    read: Callable[[sa.Connection], T],
) -> T:
    """Read the subject and set its `ETag`, both from one state of the database."""
    found, response.headers["ETag"] = await app.db.read(
        lambda conn: (read(conn), current_etag(conn, kind, id))
    )
    return found


def add_version_routes(router: APIRouter, kind: SubjectKind) -> None:
    """Add the routes that list and read the versions of this kind of subject."""

    @router.get(
        "/{id}/versions",
        name=f"list_{kind}_versions",
        description=f"The newest first. The last {KEPT_VERSIONS} are kept.",
    )
    async def list_versions(actor: Staff, app: App, id: PathId, window: Paging) -> Page[Version]:
        history = await app.db.read(read_history, app.vault, actor.account_id, kind, id)
        page = history.page(window)
        return page.map(lambda version: Version(**vars(version)))

    @router.get("/{id}/versions/{version}", name=f"get_{kind}_version")
    async def get_version(
        actor: Staff, app: App, id: PathId, version: VersionNumber
    ) -> VersionWithFields:
        history = await app.db.read(read_history, app.vault, actor.account_id, kind, id)
        found = history.find(version)
        fields = history.fields_of(found)
        if fields.get("text"):
            file = await app.db.read(load_content, actor.account_id, found.snapshot)
            fields["text"] = file.content.decode()
        return VersionWithFields(**vars(found), fields=fields)

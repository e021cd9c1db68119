from collections.abc import Collection
from functools import cached_property
from hashlib import sha256

from deskhand.base.errors import Invalid
from deskhand.base.fields import validated
from deskhand.base.files import load_file
from deskhand.knowledge import manage, store
from deskhand.knowledge.definition import DEFAULT_MAX_PAGES, DocumentFields, Upload
from deskhand.knowledge.document import Document
from deskhand.knowledge.tables import documents
from deskhand.knowledge.titles import title_of_text
from deskhand.portability.configuration.reading import Entry
from deskhand.portability.configuration.sections.assistants import Assistants
from deskhand.portability.configuration.sections.seam import (
    Section,
    Thing,
    Writing,
    ids_of,
    names_of,
    without_defaults,
)

_UNLABELLED = "application/octet-stream"


class Knowledge(Section[Document]):
    """Documents. One without a given title is known by its source: the ingest changes its title."""

    key = "knowledge"
    noun = "document"

    @cached_property
    def _assistants(self) -> dict[int, str]:
        return Assistants(self.conn, self.vault, self.account_id).labels()

    def records(self) -> list[Document]:
        ours = documents.c.account_id == self.account_id
        return store.find_documents(self.conn, ours, documents.c.parent_id.is_(None))

    def resource(self, record: Document) -> Thing[Document]:
        own = {name: getattr(record, name, None) for name in DocumentFields.model_fields}
        own |= {"title": record.given_title, "assistant_ids": None}
        if record.kind == "sitemap":
            own["sitemap"] = True
            own["max_pages"] = None if record.max_pages == DEFAULT_MAX_PAGES else record.max_pages
        values = without_defaults(DocumentFields(**own))
        if record.assistant_ids is not None:
            values["assistants"] = names_of(record.assistant_ids, self._assistants)
        source = record.url or record.file_name
        if record.file_token:
            file = load_file(self.conn, record.file_token)
            if record.kind == "text":
                values["text"] = file.content.decode()
                source = title_of_text(values["text"])
            else:
                values |= {"file": _digest(file.content), "file_name": file.name}
                if file.content_type != _UNLABELLED:
                    values["content_type"] = file.content_type
        return Thing(record, record.given_title or source or record.title, values)

    def identity(self, entry: Entry) -> tuple[str, str]:
        fields = _fields(entry, None)
        source = entry.upload.name if entry.upload else fields.url
        return "", fields.title or source or title_of_text(fields.text or "")

    def aliases(self, resource: Thing[Document]) -> Collection[str]:
        return (resource.record.title,)

    def write(self, context: Writing, entry: Entry, old: Thing[Document] | None) -> Document:
        ids = ids_of(entry.values.get("assistants"), self._assistants, "assistant")
        fields, upload = _fields(entry, ids), entry.upload
        if old is None:
            return manage.store_new(self.conn, context.by, fields, upload)
        # Content that is given again would be ingested again.
        values = fields.model_dump()
        if fields.text == old.values.get("text"):
            del values["text"]
        if fields.sitemap is None:  # the ingest may have found that it is one
            del values["sitemap"]
        if upload and _is_stored(upload, old):
            upload = None
        changes = DocumentFields(**values)
        return manage.store_change(self.conn, context.by, old.record.id, changes, upload)

    def remove(self, context: Writing, record: Document) -> None:
        context.app.knowledge.remove(self.conn, context.by, record.id)


def _fields(entry: Entry, assistant_ids: list[int] | None) -> DocumentFields:
    given = {name: value for name, value in entry.values.items() if name != "assistants"}
    fields = validated(DocumentFields, given | {"assistant_ids": assistant_ids})
    if sum(map(bool, (fields.text, fields.url, entry.upload))) != 1:
        raise Invalid("Give exactly one of text, url and file.")
    return fields


def _is_stored(upload: Upload, old: Thing[Document]) -> bool:
    stored = old.values
    return (
        stored.get("file") == _digest(upload.content)
        and stored["file_name"] == upload.name
        and upload.content_type in (None, stored.get("content_type", _UNLABELLED))
    )


def _digest(content: bytes) -> str:
    return f"{len(content):,} bytes, SHA-256 {sha256(content).hexdigest()[:32]}"

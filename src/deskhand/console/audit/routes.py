"""Shows the audit log, with each entry as a translated sentence and its details."""

from dataclasses import dataclass

from fastapi import APIRouter, Response

from deskhand.accounts.audit import AuditEntry, list_audit
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import Id
from deskhand.channels.registry import KINDS
from deskhand.console.history.formatter import LABELS, FieldFormatter
from deskhand.console.shell.context import Admin, RequestContext
from deskhand.console.shell.translation import N_

_EVENTS = {
    "tool.created": N_("{who} created the tool “{tool}”"),
    "tool.updated": N_("{who} changed the tool “{tool}”"),
    "tool.deleted": N_("{who} deleted the tool “{tool}”"),
    "assistant.created": N_("{who} created the assistant “{name}”"),
    "assistant.updated": N_("{who} changed the assistant “{name}”"),
    "assistant.deleted": N_("{who} deleted the assistant “{name}”"),
    "document.created": N_("{who} added the document “{name}”"),
    "document.updated": N_("{who} changed the document “{name}”"),
    "document.deleted": N_("{who} deleted the document “{name}”"),
    "gap.dismissed": N_("{who} dismissed gap {name}"),
    "gap.reopened": N_("{who} reopened gap {name}"),
    "channel.created": N_("{who} added the channel “{name}”"),
    "channel.updated": N_("{who} changed the channel “{name}”"),
    "channel.deleted": N_("{who} deleted the channel “{name}”"),
    "alert.created": N_("{who} added an alert for {name}"),
    "alert.updated": N_("{who} changed the alert for {name}"),
    "alert.deleted": N_("{who} deleted the alert for {name}"),
    "webhook.created": N_("{who} added a webhook for {name}"),
    "webhook.updated": N_("{who} changed the webhook for {name}"),
    "webhook.deleted": N_("{who} deleted the webhook for {name}"),
    "token.created": N_("{who} created the API token “{name}”"),
    "token.revoked": N_("{who} revoked the API token “{name}”"),
    "invitation.created": N_("{who} invited {name}"),
    "invitation.withdrawn": N_("{who} withdrew the invitation of {name}"),
    "staff.joined": N_("{name} joined the team"),
    "staff.renamed": N_("{who} is now called {name}"),
    "staff.role_changed": N_("{who} changed the role of {name}"),
    "staff.removed": N_("{who} removed {name} from the team"),
    "staff.password_changed": N_("{who} set a new password for {name}"),
    "staff.reset_link_issued": N_("{who} made a link with which {name} can set a new password"),
    "configuration.applied": N_("{who} applied a configuration file"),
    "contact.erased": N_("{who} erased contact {tool}"),
    "approval.approved": N_("{who} approved a call of “{tool}”"),
    "approval.declined": N_("{who} declined a call of “{tool}”"),
    "action.done": N_("{who} marked an unclear call of “{tool}” as done"),
    "action.not_done": N_("{who} marked an unclear call of “{tool}” as not done"),
    "action.resend": N_("{who} had an unclear call of “{tool}” sent again"),
}
# Labels for the fields of channels, alerts and webhooks. The other kinds have theirs in LABELS.
_FIELDS = {
    "name": N_("Name"),
    "enabled": N_("Switched on"),
    "assistant_id": N_("Answered by"),
    "events": N_("Send on these events"),
    "url": N_("Receiver's URL"),
    "to": N_("Send to this address"),
    "bot_token": N_("Token of the bot"),
    "chat_id": N_("Id of the group"),
    "api_url": N_("Address of the Bot API"),
    "language": N_("Language of the alerts"),
}
_ROLES = {"admin": N_("Admin"), "operator": N_("Operator"), "backend": N_("Backend")}

router = APIRouter(prefix="/audit")


@dataclass(frozen=True)
class AuditRow:
    entry: AuditEntry
    sentence: str
    details: list[str]


def _format_entry(ctx: RequestContext, entry: AuditEntry) -> AuditRow:
    details, kind = entry.details, entry.event.partition(".")[0]
    formatter, name = FieldFormatter(ctx, kind), details.get("title", entry.subject)
    if kind == "staff":
        name = f"{name} ({entry.subject})"
    pattern = _EVENTS.get(entry.event, f"{{who}}: {entry.event}, {{name}}")
    shown = []
    if number := details.get("restored_from"):
        shown.append(ctx._("Restored from version {number}", number=number))
    if roles := [ctx._(_ROLES[details[key]]) for key in ("old_role", "role") if key in details]:
        shown.append(f"{ctx._('Role')}: {' → '.join(roles)}")
    for field, value in details.get("settings", {}).items():
        shown.append(f"{formatter.label(field)}: {formatter.line(field, value)}")
    for field in details.get("changed", ()):
        label = _label(formatter, entry, field)
        if (change := details["values"].get(field)) and change["old"] != change["new"]:
            old, new = (formatter.line(field, change[side]) for side in ("old", "new"))
            label += f": {old} → {new}"
        shown.append(label)
    sentence = ctx._(pattern, who=entry.actor, tool=name, name=name)
    return AuditRow(entry, sentence, list(dict.fromkeys(shown)))


def _label(formatter: FieldFormatter, entry: AuditEntry, field: str) -> str:
    if formatter.kind in LABELS:
        return formatter.label(field)
    if field.startswith("config."):
        own = KINDS[entry.details["kind"]].config.model_fields.get(field.removeprefix("config."))
        return formatter.ctx._((own and own.title) or field)
    return formatter.ctx._(_FIELDS.get(field, field))


@router.get("")
async def audit_log(ctx: Admin, cursor: Id | None = None) -> Response:
    page = await ctx.db.read(list_audit, ctx.account_id, PageRequest(cursor))
    return ctx.render("audit/log.html", lines=page.map(lambda entry: _format_entry(ctx, entry)))

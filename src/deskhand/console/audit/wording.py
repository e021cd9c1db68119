"""An audit entry in sentences."""

from dataclasses import dataclass

from deskhand.accounts.audit import AuditEntry
from deskhand.channels.kinds import KINDS
from deskhand.console.history.wording import LABELS, Wording
from deskhand.console.shell.translation import marked
from deskhand.console.shell.visit import Visit

_EVENTS = {
    "tool.created": marked("{who} created the tool “{tool}”"),
    "tool.updated": marked("{who} changed the tool “{tool}”"),
    "tool.deleted": marked("{who} deleted the tool “{tool}”"),
    "assistant.created": marked("{who} created the assistant “{name}”"),
    "assistant.updated": marked("{who} changed the assistant “{name}”"),
    "assistant.deleted": marked("{who} deleted the assistant “{name}”"),
    "document.created": marked("{who} added the document “{name}”"),
    "document.updated": marked("{who} changed the document “{name}”"),
    "document.deleted": marked("{who} deleted the document “{name}”"),
    "channel.created": marked("{who} added the channel “{name}”"),
    "channel.updated": marked("{who} changed the channel “{name}”"),
    "channel.deleted": marked("{who} deleted the channel “{name}”"),
    "alert.created": marked("{who} added an alert for {name}"),
    "alert.updated": marked("{who} changed the alert for {name}"),
    "alert.deleted": marked("{who} deleted the alert for {name}"),
    "webhook.created": marked("{who} added a webhook for {name}"),
    "webhook.updated": marked("{who} changed the webhook for {name}"),
    "webhook.deleted": marked("{who} deleted the webhook for {name}"),
    "token.created": marked("{who} created the API token “{name}”"),
    "token.revoked": marked("{who} revoked the API token “{name}”"),
    "invitation.created": marked("{who} invited {name}"),
    "invitation.withdrawn": marked("{who} withdrew the invitation of {name}"),
    "staff.joined": marked("{name} joined the team"),
    "staff.renamed": marked("{who} is now called {name}"),
    "staff.role_changed": marked("{who} changed the role of {name}"),
    "staff.removed": marked("{who} removed {name} from the team"),
    "staff.password_changed": marked("{who} set a new password for {name}"),
    "staff.reset_link_issued": marked("{who} made a link with which {name} can set a new password"),
    "configuration.applied": marked("{who} applied a configuration file"),
    "contact.erased": marked("{who} erased contact {tool}"),
    "approval.approved": marked("{who} approved a call of “{tool}”"),
    "approval.declined": marked("{who} declined a call of “{tool}”"),
    "action.done": marked("{who} marked an unclear call of “{tool}” as done"),
    "action.not_done": marked("{who} marked an unclear call of “{tool}” as not done"),
    "action.resend": marked("{who} had an unclear call of “{tool}” sent again"),
}
# Of channels, alerts and webhooks. The others' are those of their history.
_FIELDS = {
    "name": marked("Name"),
    "enabled": marked("Switched on"),
    "assistant_id": marked("Answered by"),
    "events": marked("Send on these events"),
    "url": marked("Receiver's URL"),
    "to": marked("Send to this address"),
    "bot_token": marked("Token of the bot"),
    "chat_id": marked("Id of the group"),
    "api_url": marked("Address of the Bot API"),
    "language": marked("Language of the alerts"),
}
_ROLES = {"admin": marked("Admin"), "operator": marked("Operator"), "backend": marked("Backend")}


@dataclass(frozen=True)
class Line:
    entry: AuditEntry
    sentence: str
    details: list[str]


def line_of(visit: Visit, entry: AuditEntry) -> Line:
    details, kind = entry.details, entry.event.partition(".")[0]
    wording, name = Wording(visit, kind), details.get("title", entry.subject)
    if kind == "staff":
        name = f"{name} ({entry.subject})"
    pattern = _EVENTS.get(entry.event, f"{{who}}: {entry.event}, {{name}}")
    shown = []
    if number := details.get("restored_from"):
        shown.append(visit._("Restored from version {number}", number=number))
    if roles := [visit._(_ROLES[details[key]]) for key in ("old_role", "role") if key in details]:
        shown.append(f"{visit._('Role')}: {' → '.join(roles)}")
    for field, value in details.get("settings", {}).items():
        shown.append(f"{wording.label(field)}: {wording.line(field, value)}")
    for field in details.get("changed", ()):
        label = _label(wording, entry, field)
        if (change := details["values"].get(field)) and change["old"] != change["new"]:
            label += (
                f": {wording.line(field, change['old'])} → {wording.line(field, change['new'])}"
            )
        shown.append(label)
    sentence = visit._(pattern, who=entry.actor, tool=name, name=name)
    return Line(entry, sentence, list(dict.fromkeys(shown)))


def _label(wording: Wording, entry: AuditEntry, field: str) -> str:
    if wording.kind in LABELS:
        return wording.label(field)
    if field.startswith("config."):
        own = KINDS[entry.details["kind"]].config.model_fields.get(field.removeprefix("config."))
        return wording.visit._((own and own.title) or field)
    return wording.visit._(_FIELDS.get(field, field))

"""The name under which staff see a conversation's contact."""

from deskhand.console.shell.context import RequestContext
from deskhand.conversations.conversation import Conversation


def display_name(ctx: RequestContext, conversation: Conversation) -> str:
    contact = conversation.contact
    known = contact.details.email or contact.details.phone or contact.details.identifier
    return contact.name or known or ctx._("Visitor {number}", number=conversation.display_id)

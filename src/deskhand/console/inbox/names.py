from deskhand.console.shell.visit import Visit
from deskhand.conversations.conversation import Conversation


def name_of(visit: Visit, conversation: Conversation) -> str:
    contact = conversation.contact
    known = contact.details.email or contact.details.phone or contact.details.identifier
    return contact.name or known or visit._("Visitor {number}", number=conversation.display_id)

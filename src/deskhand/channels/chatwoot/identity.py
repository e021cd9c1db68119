"""Who a Chatwoot conversation is with, and how much of that is proven."""

from deskhand.base.errors import Invalid
from deskhand.base.fields import validated
from deskhand.channels.chatwoot.payloads import Conversation, Person, Record
from deskhand.channels.messaging.events import Party, Standing
from deskhand.channels.widget.identity import proven_by_hash
from deskhand.conversations.contacts import Claims, NewContact


def party_of(
    conversation: Conversation, account: Record | None, standing: Standing, trusts_claims: bool
) -> Party:
    sender, link = conversation.meta.sender, conversation.contact_inbox
    # Events about a conversation may lack the account. An inbox belongs to one account.
    thread = f"{conversation.inbox_id}:{conversation.id}"
    said, claims = _said(sender), Claims()
    verified = conversation.meta.hmac_verified or (link and link.hmac_verified)
    # Trimmed, " 42" would be taken for the contact "42".
    if verified and said.identifier == (sender.identifier or None):
        contact = proven_by_hash(said.identifier or "", said)
        claims = Claims(said.email, said.phone, trusts_claims)
        person = f"identifier:{said.identifier}" if said.identifier else f"contact:{sender.id}"
    else:
        # Not the contact's id: Chatwoot merges contacts on an e-mail address that anyone can give.
        contact, person = said, f"link:{link.id}" if link else f"conversation:{thread}"
    route = {"conversation": conversation.id} | ({"account": account.id} if account else {})
    foreign_ids = {
        "X-Chatwoot-Account-Id": account and account.id,
        "X-Chatwoot-Conversation-Id": None,  # a bot is not told it, and ours would name another
        "X-Chatwoot-Conversation-Display-Id": conversation.id,
        "X-Chatwoot-Contact-Id": sender.id,
        "X-Chatwoot-Contact-Inbox-Id": link and link.id,
    }
    return Party(thread, person, contact, claims, route, foreign_ids, standing)


def _said(sender: Person) -> NewContact:
    """A detail that we cannot hold is left out, so that the message still arrives."""
    details = sender.model_dump(include={"identifier", "name", "email"})
    details["phone"] = sender.phone_number
    while True:
        try:
            return validated(NewContact, details)
        except Invalid as error:
            del details[error.field or ""]

"""A model that knows only what its search finds, and customers who ask it."""

import json

from tests.support.scripted import call, calls, says

NO_ANSWER = "I do not know."


def from_the_search(body):
    """Search for the customer's words, and answer with the best passage."""
    last = body["messages"][-1]
    if last["role"] != "tool":
        return calls(call("searchKnowledge", {"query": last["content"].splitlines()[-1]}))
    result, _ = json.JSONDecoder().raw_decode(last["content"], last["content"].index("{"))
    passages = result["passages"]
    return says(passages[0]["text"] if passages else NO_ANSWER)


def ask(admin, question, assistant_id, contact=None, staff=()):
    """Ask in a new conversation, in which staff may then reply. Return the assistant's answer."""
    chat = admin.chat(contact, assistant_id)
    chat.say(question)
    for reply in staff:
        chat.send(reply, author="staff")
    return chat.texts("assistant")[-1]

"""What the guided model drafts for staff."""

from deskhand.llm.interface import CustomerSaid
from tests.support.keyless import BUILT_IN, Chat, called


async def test_it_answers_the_question_that_came_before_the_wish_for_a_person():
    chat, questions = Chat(tools=BUILT_IN), ("Do you sell bicycles?", "I want to talk to a person")
    chat.history.append(CustomerSaid(questions[0]))
    chat.record(await chat.say(questions[1]), "Staff have the conversation.")

    search = await chat.suggest(*questions)

    assert called(search) == ("searchKnowledge", {"query": questions[0]})
    reply = await chat.finish(search, '{"passages": []}')
    assert reply.text == "I'm sorry, I don't know. I found nothing about that."

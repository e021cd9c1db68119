from itertools import islice

from tests.support.scripted import call, calls, says
from tests.support.shop import booking_tool
from tests.support.widget import Visitor, add_widget

BOOK = calls(call("book", {"guests": 4}))


def press(visitor, id, decision="approve"):
    return visitor.http.post(f"approvals/{id}", json={"decision": decision}).status_code


def state(visitor):
    with visitor.events() as events:
        return next(events)[1]


def test_a_button_answers_the_visitors_own_question_once(server, admin, backend, model):
    booking_tool(admin, backend, approval="customer")
    model.will(BOOK, says("Hello."), says("Booked."))
    widget = add_widget(admin)
    visitor, other = Visitor(server, widget), Visitor(server, widget)
    question = visitor.say("For 4")
    id = question["approval"]["id"]
    assert question["approval"]["summary"] == "Book a table\nGuests: 4"
    assert state(visitor)["approval_id"] == id
    assert press(other, id) == 404
    other.say("Hi")
    assert press(other, id) == 404

    with visitor.events(question["seq"]) as events:
        assert [press(visitor, id), press(visitor, id, "decline")] == [204, 409]
        notice, reply = islice((data for name, data in events if name == "message"), 2)
    assert (notice["notice"], reply["notice"], reply["text"]) == ("done", None, "Booked.")

    assert "approval_id" not in state(visitor)
    assert len(backend.requests) == 1


def test_a_staff_approval_is_not_the_visitors_affair(server, admin, backend, model):
    booking_tool(admin, backend, approval="staff")
    model.will(BOOK)
    visitor = Visitor(server, add_widget(admin))

    assert "approval" not in visitor.say("For 4")
    assert "approval_id" not in state(visitor)
    assert press(visitor, admin.items("/approvals")[0]["id"]) == 404

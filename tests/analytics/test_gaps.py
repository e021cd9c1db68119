from tests.support.scripted import says


def test_an_unanswered_question_becomes_a_gap(admin, model):
    model.always(says("I do not know."))
    for _ in range(2):
        admin.chat().say("Do you have a vegan menu?")
    (gap,) = admin.items("/gaps")
    assert (gap["question"], gap["count"]) == ("Do you have a vegan menu?", 2)
    assert admin.get(f"/gaps/{gap['id']}").json() == gap
    assert len(admin.items(f"/gaps/{gap['id']}/questions")) == 2

import json

import pytest

from deskhand.tools.editor.response_fields import response_fields
from deskhand.tools.templates import TextTemplate
from deskhand.tools.truncation import truncate_text


def printed(data):
    return [
        TextTemplate(field.liquid, ["response"]).render({"response": data})
        for field in response_fields(json.dumps(data))
    ]


@pytest.mark.parametrize(
    "key",
    ["a", "a b", "a.b", "a-b", "größe", "0", "size", "first", "limit", "if", "it's", '27"', ""],
)
def test_a_fields_liquid_prints_that_field(key):
    assert printed({key: "found"}) == ["found"]
    assert printed([{key: "found"}])[-1] == "found"


def test_a_list_becomes_a_loop():
    loop = printed({"items": [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]})[0]
    assert loop == "\n- A: 1, B: x\n- A: 2, B: y"


def test_a_field_is_labelled_with_the_words_of_its_path():
    data = {"data": {"order": {"deliveryDate": "Monday"}, "{{ x | y": 2, "tags": ["a", "b"]}}
    lines = {
        TextTemplate(field.labelled, ["response"]).render({"response": data})
        for field in response_fields(json.dumps(data))
    }
    assert {"Order delivery date: Monday", "X y: 2", "Tags:\n- a\n- b", "Tags 2: b"} <= lines


def test_a_body_that_was_cut_is_read_as_far_as_it_goes():
    body = truncate_text(json.dumps({"total": 3, "items": list(range(9000))}), 1000)
    assert response_fields(body)[0].liquid == "{{ response.total }}"
    assert response_fields("<html>") == []

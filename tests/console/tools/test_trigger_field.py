def test_an_end_tool_is_set_in_the_editor_and_tried_with_a_sample_transcript(
    admin, console, backend, make, form
):
    make(http_method="POST")
    fields = form() | {"trigger": "conversation_end"}

    console.submit("/tools/1", fields | {"confirmed": ""})
    preview = console.submit("/tools/preview", fields).json()["preview"]
    console.submit("/tools/test", fields | {"confirmed": ""})

    assert admin.get("/tools/1").json()["trigger"] == "conversation_end"
    assert "This is a test." in preview
    assert b'"transcript":[{"author":"customer"' in backend.requests[0].body

def test_the_editor_keeps_what_an_import_wrote(admin, console, make, form):
    tool = make(
        http_method="POST",
        body_format="form",
        parameters={"type": "object", "properties": {"shop": {"type": "string"}}},
        placement={"shop": {"in": "header", "name": "X-Shop"}},
        auth_type="bearer",
        enabled=False,
    )
    path = f"/tools/{tool['id']}"
    assert console.submit(path, form(tool["id"]) | {"title": "Renamed"}).status_code == 200
    saved = admin.get(path).json()
    assert (saved["title"], saved["body_format"]) == ("Renamed", "form")
    assert saved["placement"] == tool["placement"]
    assert saved["placement"]["shop"]["in"] == "header"

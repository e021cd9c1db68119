def test_a_token_works_until_it_is_revoked(server, admin):
    issued = admin.create("/tokens", name="Night shift", role="operator")
    client = server.client(None)
    client.headers["Authorization"] = f"Bearer {issued['token']}"

    assert client.get("/assistants").status_code == 200
    assert issued["token"] not in admin.get("/tokens").text
    assert admin.delete(f"/tokens/{issued['id']}").status_code == 204
    assert client.get("/assistants").status_code == 401


def test_a_backend_sees_only_conversations_that_a_backend_began(server, admin):
    theirs = admin.chat()
    shop = server.client("backend")
    own = shop.chat(assistant_id=theirs.created["assistant_id"])

    assert [item["id"] for item in shop.items("/conversations")] == [own.id]
    assert shop.get(f"{theirs.path}/entries").status_code == 404
    assert shop.patch(own.path, json={"owner": "staff"}).status_code == 403


def test_each_role_writes_only_as_itself(server, admin):
    shop, operator = server.client("backend"), server.client("operator")
    chat = shop.chat(assistant_id=admin.create("/assistants", name="Ada")["id"])

    def status(client, author):
        return client.post(
            f"{chat.path}/messages", json={"text": "x", "author": author}
        ).status_code

    assert [status(operator, "staff"), status(operator, "customer")] == [202, 403]
    assert [status(shop, "staff"), status(shop, "customer")] == [403, 202]
    assert status(admin, "assistant") == 422


def test_another_accounts_assistant_cannot_be_talked_to(server, admin):
    assistant = admin.create("/assistants", name="Ada")
    _, other = server.add_account("admin@other.example")

    response = other.post("/conversations", json={"assistant_id": assistant["id"]})

    assert (response.status_code, response.json()["field"]) == (404, "assistant_id")
    assert other.items("/assistants") == []

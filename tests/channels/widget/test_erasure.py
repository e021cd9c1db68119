from deskhand.channels.widget.tables import visitors
from tests.support.scripted import says
from tests.support.widget import KEY, Visitor, add_widget, hashed, signed

ANNA = {"name": "Anna", "email": "anna@example.com"}


def names_left(server):
    rows = server.run(server.app.db.read(lambda conn: conn.execute(visitors.select()).all()))
    return sorted(row.person["contact"]["name"] for row in rows)


def export_and_erase(admin):
    path = f"/contacts/{admin.items('/contacts')[0]['id']}"
    exported = admin.get(f"{path}/export").json()["visitors"]
    assert admin.delete(path).status_code == 204
    return exported


def test_a_person_is_exported_and_erased_on_every_widget(server, admin, model):
    model.always(says("Hello."))
    first, second = add_widget(admin), add_widget(admin)
    Visitor(server, first, **signed(sub="7", **ANNA)).say("Hi")
    Visitor(server, second, **hashed("7", name="Anna B.", email="anna@work.example"))
    Visitor(server, second, identifier="7", name="Anna, unsigned")
    Visitor(server, second, name="Anna, by address", email="ANNA@example.com")
    Visitor(server, second, **signed(sub="8", name="Her husband", email=ANNA["email"]))
    Visitor(server, second, name="Nobody")
    Visitor(server, second, name="Another contact", email=ANNA["email"]).say("Hi")
    elsewhere = add_widget(server.add_account("x@other.example")[1])
    Visitor(server, elsewhere, **hashed("7", name="Another account's"))

    exported = export_and_erase(admin)

    assert len(exported) == 4
    assert "anna@work.example" in str(exported)
    assert KEY not in str(exported)
    assert names_left(server) == ["Another account's", "Another contact", "Her husband", "Nobody"]


def test_a_contact_from_the_api_is_found_among_the_visitors(server, admin):
    admin.chat({"identifier": "7", "verified": True})
    Visitor(server, add_widget(admin), **hashed("7", **ANNA))

    assert len(export_and_erase(admin)) == 1
    assert names_left(server) == []


def test_a_claim_does_not_hand_out_what_was_signed(server, admin, model):
    model.will(says("Hello."))
    widget = add_widget(admin)
    Visitor(server, widget, identifier="7", name="Impostor", email=ANNA["email"]).say("Hi")
    Visitor(server, widget, **signed(sub="7", **ANNA))

    assert [each["contact"]["name"] for each in export_and_erase(admin)] == ["Impostor"]
    assert names_left(server) == ["Anna"]

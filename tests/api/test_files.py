from deskhand.base.files import File, file_url_path, save_file


def test_only_what_cannot_run_a_script_is_shown_inline(server):
    stranger = server.client(None)
    for stored, served, disposition in [
        ("image/png", "image/png", "inline"),
        ("Audio/Ogg; codecs=opus", "audio/ogg", "inline"),
        ("image/svg+xml", "application/octet-stream", "attachment"),
        ("text/html", "application/octet-stream", "attachment"),
    ]:
        file = File(b"<b>", stored, 'ä"\r\n')
        token = server.run(server.app.db.write(save_file, server.account_id, file))
        response = stranger.get(server.url + file_url_path(token))
        assert (response.content, response.headers["Content-Type"]) == (b"<b>", served)
        name = "filename*=UTF-8''%C3%A4%22%0D%0A"
        assert response.headers["Content-Disposition"] == f"{disposition}; {name}"
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert response.headers["Content-Security-Policy"] == "sandbox"
    assert stranger.get(server.url + file_url_path("unknown")).status_code == 404

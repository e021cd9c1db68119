"""A model hub on loopback."""

import hashlib
from urllib.parse import unquote

from tests.support.loopback import Answer, json_answer

REPO = "acme/tiny"


class Hub:
    def __init__(self, server):
        self.server = server
        self.files = {}
        server.answer = self.answer

    @property
    def downloads(self):
        return [request for request in self.server.requests if "/resolve/" in request.path]

    def answer(self, request):
        if request.path == f"/api/models/{REPO}/tree/main":
            return json_answer([entry(path, content) for path, content in self.files.items()])
        content = self.files.get(unquote(request.path).removeprefix(f"/{REPO}/resolve/main/"))
        if content is None:
            return Answer(404)
        if wanted := request.headers["Range"]:
            start = int(wanted.removeprefix("bytes=").rstrip("-"))
            span = f"bytes {start}-{len(content) - 1}/{len(content)}"
            return Answer(206, content[start:], {"Content-Range": span})
        return Answer(200, content)


def entry(path, content):
    oid = hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    sha256 = hashlib.sha256(content).hexdigest()
    large = {"lfs": {"oid": sha256, "size": len(content), "pointerSize": 130}}
    listed = {"type": "file", "path": path, "size": len(content), "oid": oid}
    return listed if path.endswith(".json") else listed | large


def serve_hub(server, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("HF_TOKEN", "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    return Hub(server)

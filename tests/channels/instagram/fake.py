from tests.channels.meta.fake_direct import ACCOUNT, Direct
from tests.channels.platform import SentFile

# developers.facebook.com/docs/messenger-platform/instagram/features/send-message
_TYPES = {
    "image": ("image/png", "image/jpeg"),
    "audio": ("audio/aac", "audio/mp4", "audio/wav"),
    "video": ("video/mp4", "video/ogg", "video/x-msvideo", "video/quicktime", "video/webm"),
    "file": ("application/pdf",),
}


class Instagram(Direct):
    """Through Instagram Login."""

    kind = object_name = "instagram"
    token = "IGAAmadeUp"
    renewal_trouble = None

    def _fits(self, text):
        return len(text.encode()) <= 1000

    def _me(self, fields):
        assert fields == "user_id,username"
        return {"id": "26000000000000001", "user_id": ACCOUNT, "username": "shop"}

    def _file(self, type, payload):
        fetched = self.http.get(payload["url"]).raise_for_status()
        assert fetched.headers["Content-Type"] in _TYPES[type]
        name = fetched.url.path.rpartition("/")[2]
        return SentFile(name, fetched.headers["Content-Type"], fetched.content)

    def _route(self, request):
        if request.path != "/refresh_access_token":
            return super()._route(request)
        assert self.token.startswith("IG")
        assert request.query == {"grant_type": "ig_refresh_token", "access_token": self.token}
        if self.renewal_trouble:
            return self.renewal_trouble
        self.token += "Renewed"
        return {"access_token": self.token, "token_type": "bearer", "expires_in": 5_184_000}


class InstagramThroughPage(Instagram):
    token, node = "EAAmadeUp", "me"

    def _me(self, fields):
        assert fields == "instagram_business_account{id,username}"
        return {"id": "1000001", "instagram_business_account": {"id": ACCOUNT, "username": "shop"}}

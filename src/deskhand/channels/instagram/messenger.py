"""Meta has two routes to Instagram: Instagram Login, or the token of a linked Facebook Page."""

from pydantic import BaseModel, Field

from deskhand.base.errors import UpstreamError
from deskhand.channels.instagram.renewal import renew_when_due
from deskhand.channels.messaging.messenger import Receive
from deskhand.channels.meta.client import FACEBOOK, Graph
from deskhand.channels.meta.direct import DirectMessenger, text_message
from deskhand.channels.meta.outgoing import Dialect
from deskhand.channels.rendering import utf8_bytes, without_spans

_INSTAGRAM = "https://graph.instagram.com"
_FIELDS = "messages,messaging_postbacks"  # here, echoes are among the messages


class _User(BaseModel):
    user_id: str = Field(coerce_numbers_to_str=True)
    username: str


class _Linked(BaseModel):
    id: str
    username: str


class _Page(BaseModel):
    instagram_business_account: _Linked | None = None


class InstagramMessenger(DirectMessenger):
    object_name = "instagram"
    dialect = Dialect(without_spans, utf8_bytes, 1000, 1000, text_message)

    @property
    def _through_page(self) -> bool:
        """Facebook's tokens begin with EAA, and Instagram's with IG."""
        return self.config.access_token.startswith("EAA")

    @property
    def graph(self) -> Graph:
        return Graph(self.app.egress, self.config, FACEBOOK if self._through_page else _INSTAGRAM)

    @property
    def node(self) -> str:
        return "me" if self._through_page else self.config.account_id

    async def connect(self) -> str:
        account = await self._account()
        await self.subscribe(account.id, _FIELDS)
        return f"@{account.username}"

    async def keep_running(self, receive: Receive) -> None:
        if not self._through_page:
            await renew_when_due(self.app, self.channel, self.graph)

    async def _account(self) -> _Linked:
        if not self._through_page:
            user = await self.graph.get("me", _User, fields="user_id,username")
            return _Linked(id=user.user_id, username=user.username)
        page = await self.graph.get("me", _Page, fields="instagram_business_account{id,username}")
        if page.instagram_business_account is None:
            raise UpstreamError("The token's Page has no Instagram account linked.", permanent=True)
        return page.instagram_business_account

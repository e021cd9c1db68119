"""The settings of an Instagram channel."""

from pydantic import Field

from deskhand.channels.meta.config import GraphId, MetaConfig


class InstagramConfig(MetaConfig):
    account_id: GraphId = Field(
        title="Instagram account ID", description="The number that Meta shows, not the username."
    )

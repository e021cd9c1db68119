"""The settings of a Facebook Messenger channel."""

from pydantic import Field

from deskhand.channels.meta.config import GraphId, MetaConfig


class MessengerConfig(MetaConfig):
    account_id: GraphId = Field(title="Page ID", description="The ID of your Facebook Page.")

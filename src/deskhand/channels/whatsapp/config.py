"""The settings of a WhatsApp channel."""

from pydantic import Field

from deskhand.channels.meta.config import GraphId, MetaConfig


class WhatsAppConfig(MetaConfig):
    phone_number_id: GraphId = Field(
        title="Phone number ID", description="The ID that Meta shows, not the phone number."
    )

from tests.channels.telegram.fixtures import channel, server_settings, telegram

__all__ = ["channel", "server_settings", "telegram"]

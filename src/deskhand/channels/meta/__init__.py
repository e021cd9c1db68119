"""What WhatsApp, Instagram and Messenger share: the Graph API and its webhooks."""

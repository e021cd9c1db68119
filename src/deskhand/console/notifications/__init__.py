"""The Notifications pages: alerts for staff, webhooks, and the log of their deliveries."""

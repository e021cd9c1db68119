"""The Overview page: statistics of the last days, and the onboarding checklist."""

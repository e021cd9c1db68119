"""Looking after an installation: backups, its key, personal data and a health check."""

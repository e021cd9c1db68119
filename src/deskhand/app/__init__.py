"""From settings to a running server. `wiring` builds the services, and `server` serves them."""

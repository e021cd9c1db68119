"""A sample business: its data in `business`, its API and shop in `servers`. See `launcher`."""

"""Administration across features. Each module is one job, such as `backup` or `retention`."""

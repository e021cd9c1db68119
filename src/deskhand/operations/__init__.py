"""Administration across features. Each module stands alone, such as `backup` or `retention`."""

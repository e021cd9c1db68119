"""The confirmations that the pages for assistants, tools and channels show before a deletion."""

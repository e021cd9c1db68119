"""Knowledge from the web: single pages, and the pages of a sitemap."""

from deskhand.knowledge.web.pages import Fetched, fetch
from deskhand.knowledge.web.sitemaps import is_sitemap, sitemap_pages

__all__ = ["Fetched", "fetch", "is_sitemap", "sitemap_pages"]

"""Follows every link, picture and anchor of the docs, and checks the paths that they name."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from lxml import html
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
SOURCE = ROOT / "src" / "deskhand"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md")])
FOR_DEVELOPERS = [ROOT / "CONTRIBUTING.md", DOCS / "architecture.md"]


@cache
def rendered(page):
    markup = MarkdownIt("commonmark").enable("table").render(page.read_text("utf-8"))
    return html.fragment_fromstring(markup, create_parent=True)


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    seen, found = Counter(), set()
    for heading in rendered(page).xpath("//h1|//h2|//h3|//h4|//h5|//h6"):
        slug = re.sub(r"[^\w\- ]", "", heading.text_content().lower()).replace(" ", "-")
        found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return found


def local_links(page):
    """Yield the address, file and anchor of each link that stays in the repository."""
    for address in rendered(page).xpath("//@href|//@src"):
        parts = urlsplit(address)
        if not parts.scheme:
            file = page.parent / unquote(parts.path) if parts.path else page
            yield address, file.resolve(), unquote(parts.fragment)


def broken_links(page):
    return [
        address
        for address, file, anchor in local_links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


def test_every_link_and_anchor_leads_somewhere():
    assert not {page.name: broken for page in PAGES if (broken := broken_links(page))}


def test_a_missing_page_picture_or_anchor_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# `Tools`, once!\n## Limits\n## Limits\n```\n# Code\n```")
    (page := tmp_path / "page.md").write_text(
        "# Top\n[a](#top) [b](other.md#tools-once) [c](other.md#limits-1) <https://example.com>\n\n"
        "| x |\n|---|\n| [d](gone.md) ![e](gone.png) [f](#gone) [g](other.md#code) |"
    )
    assert broken_links(page) == ["gone.md", "gone.png", "#gone", "other.md#code"]


def test_the_index_lists_every_page():
    listed = {file for _, file, _ in local_links(DOCS / "README.md")}
    assert set(DOCS.rglob("*.md")) - listed <= {DOCS / "README.md"}


def test_every_picture_is_shown():
    shown = {file for page in PAGES for _, file, _ in local_links(page)}
    assert not set((DOCS / "images").iterdir()) - shown


@pytest.mark.parametrize("page", FOR_DEVELOPERS, ids=lambda page: page.name)
def test_the_files_that_developers_are_sent_to_exist(page):
    spans = rendered(page).xpath("//code[not(parent::pre)]/text()")
    paths = [span for span in spans if re.fullmatch(r"[\w.-]+/([\w./-]+(\.\w+|/))?", span)]
    assert paths
    assert not [path for path in paths if not ((ROOT / path).exists() or (SOURCE / path).exists())]


def test_the_pages_that_the_source_names_exist():
    named = {
        name
        for file in SOURCE.rglob("*.py")
        for name in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text("utf-8"))
    }
    assert named
    assert not [name for name in named if not (ROOT / name).exists()]

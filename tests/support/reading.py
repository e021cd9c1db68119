"""Reads a file in the test's own process, which is quicker than the reader's."""

from deskhand.knowledge.readers.formats import detect_format, read_as
from deskhand.knowledge.readers.interface import Origin


def read(name, content, url=None, charset=None):
    data = content.encode() if isinstance(content, str) else content
    return read_as(detect_format(data, name, None), data, Origin(url, charset))


def lines(parsed):
    """Return each paragraph or row, after its headings as in "Drinks > Tea | 3"."""
    return [
        " > ".join((*section.headings, paragraph))
        for section in parsed.sections
        for paragraph in section.text.split("\n\n")
    ]

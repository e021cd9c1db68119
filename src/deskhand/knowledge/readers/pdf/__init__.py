"""Reads PDF. It has only letters and lines at positions, so the layout must tell the rest.

`survey` reads every page quickly, line by line, which is enough for plain prose. Any other page
goes through `page`, letter by letter: `words` and `phrases` put the letters together, and `ruled`
and `borderless` find the tables. `continuation` joins a table's parts across pages.
"""

from deskhand.knowledge.readers.pdf.document import read_pdf

__all__ = ["read_pdf"]

"""Pieces of Markdown that several document readers write, and the anchors of a document's headings."""

import re
from collections import Counter
from collections.abc import Sequence

from scoutgate.reading.document import Document, Format
from scoutgate.reading.markup import markdown_to_text, plain_text

_FENCE_OR_HEADING = re.compile(
    r"\n {0,3}(?:(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)|#{1,6} +(?P<title>.{1,500}))"
)
_OWN_ID = re.compile(r"\{ ?#([\w.:-]+) ?\}\s*$")


def markdown_document(markdown: str, format: Format) -> Document:
    """A document that was converted to Markdown, in the format that was asked for."""
    if format == "markdown":
        return Document(markdown, title=opening_heading(markdown), anchors=heading_anchors(markdown))
    return Document(markdown_to_text(markdown), title=opening_heading(markdown))


def opening_heading(markdown: str) -> str | None:
    heading = re.match(r"\s*# (.{1,300})", markdown)
    return plain_text(heading[1]) if heading else None


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """A table whose header is the first row. A cell must be one line."""
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])


def heading_anchors(markdown: str) -> dict[str, int]:
    """Each heading's offset, under the fragment that GitHub would give it or under its own `{#id}`."""
    anchors: dict[str, int] = {}
    seen: Counter[str] = Counter()
    open_fence = ""
    # A pattern that opens with a literal is much faster. A match's start is then its line's offset in `markdown`.
    for found in _FENCE_OR_HEADING.finditer(f"\n{markdown}"):
        if open_fence:
            if (found["fence"] or "").startswith(open_fence) and not found["info"].strip():
                open_fence = ""
        elif found["fence"]:
            open_fence = found["fence"]
        elif own := _OWN_ID.search(found["title"]):
            anchors.setdefault(own[1], found.start())
        elif slug := re.sub(r"[^\w -]", "", plain_text(found["title"].rstrip("# \r")).lower()).replace(
            " ", "-"
        ):
            anchors.setdefault(f"{slug}-{seen[slug]}" if seen[slug] else slug, found.start())
            seen[slug] += 1
    return anchors

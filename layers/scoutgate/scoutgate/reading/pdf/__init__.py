"""A PDF's text, structure and metadata. PDFium is not thread-safe: call this from one thread of a process."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from itertools import groupby
from time import monotonic
from typing import Any

import pypdfium2  # type: ignore[import-untyped]

from scoutgate.reading.document import Document, Unreadable
from scoutgate.reading.markdown import heading_anchors
from scoutgate.reading.markup import without_controls
from scoutgate.reading.pdf.blocks import Block, page_blocks
from scoutgate.reading.pdf.characters import Characters
from scoutgate.reading.pdf.drawings import has_image, rules
from scoutgate.reading.pdf.rendering import render
from scoutgate.reading.pdf.words import read_words, without_unmapped
from scoutgate.reading.source import Source

# PDFium keeps all that it has parsed until the file is closed, so a long one is opened several times.
_PAGES_AN_OPENING = 100
# A page with more characters is a map or a plot. Its layout would cost much and tell nothing.
_MOST_CHARACTERS = 100_000
# The share of the time that is kept for putting the pages together.
_RENDERING_SHARE = 0.07
_PLACEHOLDER = (
    r"(?i)untitled|unknown|anonymous|unspecified|\(\w+\)|microsoft \w+ - .*|.*\.(?:docx?|dvi|indd|tex|pdf)"
)

_SCANNED = "Not read, being images with no text"
_UNMAPPED = "Not read in full, as a font has no Unicode map"
_DAMAGED = "Not read, being damaged"
_LATE = "Not read, for lack of time"
_PLAIN = "Read without tables or headings, for lack of time"


def read_pdf(source: Source) -> Document:
    """Read the text layer. `notes` names the pages that were not read, and `anchors` has each `page=N`."""
    try:
        with closing(pypdfium2.PdfDocument(source.body)) as pdf:
            count = len(pdf)
            title, author, created = (_metadata(pdf, key) for key in ("Title", "Author", "CreationDate"))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable("encrypted", "The PDF is encrypted and needs a password.") from error
        raise Unreadable("broken", "The PDF is damaged or incomplete.") from error
    pages: list[list[Block]] = []
    faults: dict[str, list[int]] = defaultdict(list)
    for blocks, fault in _read_pages(source, count):
        pages.append(blocks)
        if fault:
            faults[fault].append(len(pages))
    text, starts = render(pages, markdown=source.format == "markdown")
    if not text:
        raise _no_text(faults, is_late=len(pages) < count)
    anchors = heading_anchors(text) if source.format == "markdown" else {}
    line_start = last = 0
    for number, start in enumerate(starts, 1):
        line_start, last = max(line_start, text.rfind("\n", last, start) + 1), start
        anchors[f"page={number}"] = line_start
    notes = [f"{fault}: {_name_pages(numbers)} of {count}." for fault, numbers in faults.items()]
    if len(pages) < count:
        notes.append(f"{_LATE}: the pages from {len(pages) + 1} of {count}.")
    return Document(
        text,
        title=title,
        author=author,
        published_at=_iso_date(created),
        notes=tuple(notes),
        anchors=anchors,
        hurried=len(pages) < count or _PLAIN in faults,
    )


def _read_pages(source: Source, count: int) -> Iterator[tuple[list[Block], str | None]]:
    """Each page's blocks, and what went wrong with it. Short of time, layout is given up before text is."""
    started = monotonic()
    deadline = started + source.seconds * (1 - _RENDERING_SHARE)
    layout_seconds, is_hurried = 0.0, False
    for first in range(0, count, _PAGES_AN_OPENING):
        with closing(pypdfium2.PdfDocument(source.body)) as pdf:
            for index in range(first, min(first + _PAGES_AN_OPENING, count)):
                now = monotonic()
                if now > deadline:
                    return
                text_seconds = (now - started - layout_seconds) / max(index, 10)
                # Twice the estimate, as the machine may get busier.
                is_hurried |= index >= 10 and now + 2 * text_seconds * (count - index) > deadline
                try:
                    with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
                        if is_hurried:
                            yield _plain_blocks(text_page), _PLAIN
                            continue
                        loaded = monotonic()
                        yield _read_page(page, text_page)
                        layout_seconds += monotonic() - loaded
                except pypdfium2.PdfiumError:
                    yield [], _DAMAGED


def _read_page(page: Any, text_page: Any) -> tuple[list[Block], str | None]:
    if text_page.count_chars() > _MOST_CHARACTERS:
        return _plain_blocks(text_page), None
    characters = Characters(page, text_page)
    drawn = read_words(characters)
    words = without_unmapped(drawn, characters)
    blocks = page_blocks(words, *rules(page, characters.to_page), characters.page_box) if words else []
    if len(words) < len(drawn):
        return blocks, _UNMAPPED
    # A scan often has a page number or a stamp as its only text.
    return blocks, _SCANNED if len(words) < 10 and has_image(page, covering=0.5 if words else 0.1) else None


def _plain_blocks(text_page: Any) -> list[Block]:
    text = text_page.get_text_range().replace("\r\n", "\n").strip()
    return [Block("paragraph", text, lines=text.count("\n") + 1)] if text else []


def _no_text(faults: dict[str, list[int]], *, is_late: bool) -> Unreadable:
    if is_late:
        return Unreadable("too_large", "The PDF takes too long to read.")
    if _UNMAPPED in faults:
        return Unreadable("empty", "The PDF's text cannot be read, as its fonts have no Unicode map.")
    if _DAMAGED in faults:
        return Unreadable("broken", "The PDF is damaged or incomplete.")
    return Unreadable("empty", "The PDF has no text. It may be a scan, and images are not read.")


def _name_pages(numbers: list[int]) -> str:
    """Such as "pages 2, 5-9"."""
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ]
    names = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    rest = sum(map(len, runs[20:]))
    return f"page{'s' * (len(numbers) > 1)} {', '.join(names[:20])}" + f" and {rest} more" * bool(rest)


def _metadata(pdf: Any, key: str) -> str | None:
    try:
        value = " ".join(without_controls(pdf.get_metadata_value(key)).split())
    except UnicodeDecodeError:
        return None
    return value if value and not re.fullmatch(_PLACEHOLDER, value) else None


def _iso_date(pdf_date: str | None) -> str | None:
    match = re.match(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)", pdf_date or "")
    try:
        return date(*map(int, match.groups())).isoformat() if match else None
    except ValueError:
        return None

"""Bytes to a tree, within a limit on the size of the tree."""

import re
from typing import cast

import turbohtml

from scoutgate.reading.document import Unreadable

MOST_ELEMENTS = 500_000
# Each new paragraph reopens the formatting tags that were left open. The parser stops at 16 of them.
_MOST_ELEMENTS_PER_TAG = 17
# No parse may build more than this before it is counted.
_MOST_UNCOUNTED = 600_000
# A page may build this many elements beyond two for each of its tags.
_SPARE_ELEMENTS = 50_000

_XHTML = re.compile(rb"<\?xml\s|www\.w3\.org/1999/xhtml")
# HTML ignores the slash, so `<title/>` would swallow the page and `<a id="x"/>` the paragraph.
_SELF_CLOSED = re.compile(
    rb"<(title|script|style|textarea|iframe|noscript|template|object|video|audio|canvas|select|button"
    rb"|a|b|i|em|strong|code|span|div|pre|h[1-6])(?:/|\s[^<>]*+(?<=[\s\"']/))>"
)


def parse(body: bytes, charset: str | None) -> turbohtml.Document:
    """Parses a page, or raises Unreadable if its tree would be too large."""
    if _XHTML.search(body, 0, 1024):
        body = _SELF_CLOSED.sub(_with_end_tag, body)
    # This is twice as fast as `count`.
    tags = len(body) - len(body.replace(b"<", b""))
    if tags * _MOST_ELEMENTS_PER_TAG <= _SPARE_ELEMENTS:
        return _parse(body, charset)
    most = min(MOST_ELEMENTS, _SPARE_ELEMENTS + 2 * tags)
    # The parser has no limit of its own, so a long page is parsed in ever longer prefixes.
    end = built = 0
    while True:
        step = (max(_MOST_UNCOUNTED, 2 * built) - built) // _MOST_ELEMENTS_PER_TAG
        more = re.compile(rb"(?:[^<]*+<){%d}+" % step).match(body, end) if tags > step else None
        end, tags = more.end() if more else len(body), tags - step
        page = _parse(body[:end], charset)
        built = int(cast(float, page.xpath("count(//*)")))
        if built > most:
            raise Unreadable("too_large", f"The page builds more than {most:,} HTML elements.")
        if end == len(body):
            return page
        del page


def _parse(body: bytes, charset: str | None) -> turbohtml.Document:
    try:
        return turbohtml.parse(
            body,
            encoding=charset,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=False,
        )
    except LookupError:
        # A browser ignores a label that it does not know.
        return _parse(body, None)


def _with_end_tag(tag: re.Match[bytes]) -> bytes:
    return b"%b></%b>" % (tag[0][:-2], tag[1])

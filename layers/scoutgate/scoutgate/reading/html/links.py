"""Makes links and images absolute, and removes those that lead nowhere or run code."""

import re
from contextlib import suppress

from turbohtml import Element, Text

from scoutgate.reading.html.dom import contains, one_line

_LINK = re.compile(r"(?i)https?://|mailto:|tel:|ftp://")
_IMAGE = re.compile(r"(?i)https?://")
# Where a lazy loader keeps the real address while `src` holds a placeholder.
_IMAGE_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_SHORTEST_REPEATED_ALT = 30
_LONGEST_URL = 4096
# A long base URL must not multiply the size of a page of short links.
_MOST_BASE_CHARS = 20_000_000


def resolve_links(content: Element, base_url: str) -> None:
    for frame in content.select("iframe"):
        # What a frame shows is on another page, which the caller may want to read.
        source = frame.attr("src") or frame.attr("data-src") or ""
        if (
            source
            and not source.startswith(("about:", "javascript:", "data:"))
            and frame.attr("height") not in ("0", "1")
        ):
            label = Text(one_line(frame.attr("title") or "")[:200] or "Embedded page")
            frame.insert_before(Text(" "), Element("a", {"href": source}, [label]), Text(" "))
        frame.extract()
    images, links = content.select("img"), content.select("a")
    base = base_url if len(base_url) * (len(images) + len(links)) <= _MOST_BASE_CHARS else None
    previous = ""
    for image in images:
        alt = one_line(image.attr("alt") or "")
        # Without a description, a picture tells a reader of text nothing.
        # A gallery repeats one description for all its views.
        is_described = alt and (alt != previous or len(alt) < _SHORTEST_REPEATED_ALT)
        if is_described and (source := next(filter(None, map(image.attr, _IMAGE_SOURCES)), "").strip()):
            previous = alt if not source.startswith("data:") else previous
            image.attrs.clear()
            image.attrs.update(src=source, alt=alt)
            if _set_address(image, "src", source, base, _IMAGE):
                continue
        image.extract()
    for link in links:
        target = (link.attr("href") or "").strip()
        link.attrs.pop("title", None)
        has_label = next(link.stripped_strings, None) or contains(link, ("img",))
        if not has_label or target in ("", "#") or not _set_address(link, "href", target, base, _LINK):
            link.tag = "span"


def _set_address(element: Element, name: str, url: str, base: str | None, scheme: re.Pattern[str]) -> bool:
    """Sets an attribute to the absolute form of `url`, and returns whether that is allowed."""
    element.attrs[name] = url
    if base is not None and not url.startswith(("https://", "http://")):
        # A malformed address stays relative, and so is not allowed.
        with suppress(ValueError):
            element.resolve_links(base)
        url = element.attr(name) or ""
    return len(url) <= _LONGEST_URL and scheme.match(url) is not None

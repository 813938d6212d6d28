"""Finds the other URLs at which a page says that its content is."""

import re
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

import turbohtml

from scoutgate.reading.html.dom import children

_REFRESH = r"""(?is)\s*+(\d{1,6})[\d.]*+[\s;,]++(?:url\s*+=\s*+)?(?:"([^"]*)|'([^']*)|(.*))"""
# A script that does nothing but leave the page.
_SCRIPT_REDIRECT = (
    r"""\s*+(?:(?:window|document|top|self)\.)*+location(?:(?:\.href)?\s*+=|\.(?:replace|assign)\()\s*+"""
    r"""(["'])([^"'\\]++)\1(?:\s*+\+\s*+(?:window\.)?location\.(?:hash|search))*+[\s);]*+"""
)
_MAIN_FRAME_NAME = r"(?i)main|content|body|text|class|detail|haupt|inhalt"
_LONGEST_URL = 4096
_LONGEST_STUB = 500
# A longer wait ends a session or rotates a display.
_LONGEST_DELAY_SECONDS = 30
_MOST_FRAMES = 8


class Redirect(NamedTuple):
    url: str
    # Whether a browser leaves before anything can be read.
    is_immediate: bool

    def applies_to(self, size: int) -> bool:
        """Whether to follow it from a page with `size` characters of content."""
        return self.is_immediate or size <= _LONGEST_STUB


def find_redirect(page: turbohtml.Document, url: str, base_url: str) -> Redirect | None:
    """The page's meta refresh, or its only script if that sets the location."""
    target, is_immediate = None, False
    for meta in page.select("meta[http-equiv=refresh i]"):
        if refresh := re.match(_REFRESH, meta.attr("content") or ""):
            if int(refresh[1]) <= _LONGEST_DELAY_SECONDS:
                target = refresh[2] or refresh[3] or refresh[4]
                is_immediate = int(refresh[1]) == 0 and meta.closest("noscript") is None
            break
    else:
        scripts = page.find_all("script", limit=2)
        if len(scripts) == 1 and (leaves := re.fullmatch(_SCRIPT_REDIRECT, scripts[0].text)):
            target = leaves[2]
    target = _absolute(target, base_url)
    if target is None or urldefrag(target).url == url.partition("#")[0]:
        return None
    return Redirect(target, is_immediate)


def frame_urls(page: turbohtml.Document, base_url: str) -> list[str]:
    """The URLs of a frameset's frames, the main frame first."""
    pending = [(frameset, 1.0) for frameset in children(page.root, ("frameset",))] if page.root else []
    frames: list[tuple[bool, float, str]] = []
    for element, area in pending:
        if element.tag == "frameset":
            parts = children(element, ("frame", "frameset"))
            shares = _shares(element.attr("cols") or element.attr("rows") or "", len(parts))
            pending += [(part, area * share) for part, share in zip(parts, shares, strict=True)]
        elif source := _absolute(element.attr("src"), base_url):
            frames.append(
                (area > 0.25 and bool(re.search(_MAIN_FRAME_NAME, element.attr("name") or "")), area, source)
            )
    # Of equal frames the last wins, since menus come first.
    frames.sort(key=lambda frame: frame[:2])
    return [source for *_, source in reversed(frames)][:_MOST_FRAMES]


def other_frames_note(urls: list[str]) -> tuple[str, ...]:
    return (f"Only the page's main frame was read. The others are at {' and '.join(urls)}",) if urls else ()


def markdown_url(page: turbohtml.Document, base_url: str) -> str | None:
    for link in page.select(
        "link[rel~=alternate i]:is([type^='text/markdown' i], [type^='text/x-markdown' i])"
    ):
        target = _absolute(link.attr("href"), base_url)
        # Many sites link every page to one index of the whole site.
        if target and not re.search(r"/llms(?:-\w+)?\.(?:txt|md)$", target):
            return target
    return None


def _shares(sizes: str, count: int) -> list[float]:
    """Each frame's share of its frameset, on a screen of 1,000 pixels."""
    stated = [
        re.match(r"\s*(\d{1,5})[\d.]*\s*(%|$)", size) for size in (sizes.split(",") + [""] * count)[:count]
    ]
    fixed = [int(size[1]) / (100 if size[2] else 1000) if size else None for size in stated]
    rest = max(1 - sum(filter(None, fixed)), 0) / max(fixed.count(None), 1)
    return [rest if share is None else share for share in fixed]


def _absolute(reference: str | None, base_url: str) -> str | None:
    try:
        url = urljoin(base_url, reference.strip()) if reference and reference.strip() else ""
    except ValueError:
        return None
    return url if len(url) <= _LONGEST_URL and url.isprintable() and re.match(r"(?i)https?://", url) else None

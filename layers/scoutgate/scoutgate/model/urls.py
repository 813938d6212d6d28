"""Reading the links that vendors return, and telling when two name one page."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from scoutgate.model import limits

# A fragment that starts so is a single-page app's route: it names another page, not a place in this one.
APP_ROUTE_MARKS = ("/", "!")
# No user name and no backslash before the path: parsers disagree on which host such a link names.
_LINK = re.compile(
    r"https?://(\[[0-9a-f:.]+\]|[^\s/?#\\@:%<>\"'\[\]]+)(:\d{1,5})?(/[^?#]*)?(?:\?([^#]*))?(?:#(.*))?",
    re.IGNORECASE,
)
_TRACKER = re.compile(r"(?:utm_\w+|gclid|fbclid|msclkid|srsltid|mc_[ce]id)=", re.IGNORECASE)
_GOOGLE = re.compile(r"(?:www\.)?google\.(?:com?\.)?[a-z]{2,3}")
_TARGET = re.compile(r"[?&](?:q|url)=(http[^&#]+)")


class Link(NamedTuple):
    url: str
    host: str
    path: str
    # Equal for links that differ only in scheme, `www.`, a final slash, an anchor or trackers.
    identity: str
    # Whether this is a vendor's redirect, behind which any site could be.
    hides_target: bool


def ascii_host(host: str) -> str:
    """A host name as DNS has it. Raises UnicodeError if it cannot be one."""
    if not host.isascii():
        import idna

        host = idna.encode(host, uts46=True).decode()
    return host.lower().rstrip(".")


def parse_link(url: str) -> Link | None:
    """None for anything but a well-formed http(s) URL."""
    url = url.strip().replace(" ", "%20")
    if len(url) > limits.URL_CHARS or not url.isprintable() or not (match := _LINK.fullmatch(url)):
        return None
    host, port, path, query, fragment = match.groups("")
    try:
        host = ascii_host(host)
    except UnicodeError:
        return None
    identity = host.removeprefix("www.") + ("" if port in (":80", ":443") else port) + path.rstrip("/")
    if query and (kept := sorted(pair for pair in query.split("&") if pair and not _TRACKER.match(pair))):
        identity += "?" + "&".join(kept)
    if fragment.startswith(APP_ROUTE_MARKS):
        identity += "#" + fragment
    hides_target = host == "vertexaisearch.cloud.google.com" or (
        path in ("/goto", "/url") and _GOOGLE.fullmatch(host) is not None
    )
    return Link(url, host, path, identity, hides_target)


def result_link(url: str) -> Link | None:
    """A result's link. A redirect that spells out its target gives that target."""
    link = parse_link("https://www.google.com" + url if url.startswith(("/goto?", "/url?")) else url)
    if link and link.hides_target and (target := _TARGET.search(link.url)):
        return parse_link(unquote(target[1])) or link
    return link

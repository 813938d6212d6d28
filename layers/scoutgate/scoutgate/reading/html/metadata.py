"""A page's title, author, date and language."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import turbohtml
from turbohtml import Element, unescape

from scoutgate.reading.document import Document
from scoutgate.reading.html.dom import one_line
from scoutgate.reading.html.structured import Claims, each, types_of
from scoutgate.reading.markup import without_controls

_AUTHOR_META = (
    "author",
    "citation_author",
    "dc.creator",
    "dcterms.creator",
    "parsely-author",
    "article:author",
)
_DATE_META = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dcterms.issued",
    "parsely-pub-date",
    "pubdate",
    "publishdate",
    "publish-date",
    "publish_date",
    "dc.date",
    "dcterms.created",
    "date",
)
_BYLINES = ("[itemprop~=author] [itemprop=name], [rel~=author]", "[itemprop~=author]")
_DATELINES = ("[itemprop~=datePublished], time[pubdate], time.published", "time[datetime]")
# A class is a weaker sign, and slow to search for, so these are tried last, on what a visitor sees.
_BYLINE_CLASSES = ".author-name, .author, .byline"
_DATELINE_CLASSES = ".published, .post-date, .date"
# Names and dates in these belong to other pages or other people.
_ELSEWHERE = "aside, nav, #comments, .comments, .comment, .related, .sidebar"
_NOT_THE_PAGE = frozenset({"Review", "Comment", "ImageObject", "Organization", "WebSite"})
_SEPARATOR = re.compile(r" [|\-–—·•»:/]+ |\s?[|｜]\s?")
_LANGUAGE_TAG = re.compile(r"([a-zA-Z]{2,3})((?:[-_][a-zA-Z0-9]{2,8}){0,2})(?![\w-])")
_YEAR = re.compile(r"(?:1[89]|2[01])\d\d")
_LONGEST_TITLE = 500
_LONGEST_NAME = 100
_MOST_CANDIDATES = 8


def describe(page: turbohtml.Document, claims: Claims) -> Document:
    """What the page's markup states, as a document without text."""
    return Document(
        text="",
        title=_title(page, claims),
        author=_first_name(_authors(page, claims)),
        published_at=_first_date(_dates(page, claims)),
        language=_language(page, claims),
    )


def shown_author(cleaned: turbohtml.Document) -> str | None:
    return _first_name(_bylines(cleaned, [_BYLINE_CLASSES]))


def shown_date(cleaned: turbohtml.Document) -> str | None:
    return _first_date(_datelines(cleaned, [_DATELINE_CLASSES]))


def _first_name(values: Iterable[object]) -> str | None:
    return next(filter(None, map(_name, values)), None)


def _first_date(values: Iterable[object]) -> str | None:
    return next((date for date in map(_clean, values) if len(date) <= 60 and _YEAR.search(date)), None)


def _title(page: turbohtml.Document, claims: Claims) -> str | None:
    tab = page.select_one("title:not(svg *)")
    stated = [claims.meta.get("og:title"), *_values(claims, "headline"), tab.text if tab else None]
    titles = [title for value in stated if (title := _clean(value))]
    site = _clean(claims.meta.get("og:site_name")).lower()
    headings = [text for h1 in page.select("h1")[:_MOST_CANDIDATES] if (text := _clean(h1.text))]
    # A heading that the title repeats is the title less the site's name, unless it is the site's name.
    for heading in headings:
        for title in titles:
            is_most = heading in title and 2 * len(heading) > len(title)
            if heading.lower() != site and (is_most or _SEPARATOR.split(title)[0] == heading):
                return heading
    titles = [title for title in titles if title.lower() != site] or titles
    if not titles:
        return headings[0].rstrip("¶# ") if headings else None
    *_, last = parts = _SEPARATOR.split(titles[0])
    if len(parts) > 1 and site and last.lower() == site:
        return titles[0].removesuffix(last).rstrip(" |｜-–—·•»:/")
    return titles[0]


def _authors(page: turbohtml.Document, claims: Claims) -> Iterator[object]:
    by_id = {item["@id"]: item for item in claims.items if isinstance(item.get("@id"), str)}
    for authors in _values(claims, "author"):
        names = []
        for author in islice(each(authors), _MOST_CANDIDATES):
            if isinstance(author, dict):
                author = author.get("name") or by_id.get(str(author.get("@id")), {}).get("name")
            names.append(_name(author))
        if named := ", ".join(dict.fromkeys(filter(None, names))):
            yield named
    yield from map(claims.meta.get, _AUTHOR_META)
    yield from _bylines(page, _BYLINES)


def _bylines(page: turbohtml.Document, selectors: Iterable[str]) -> Iterator[str]:
    for byline in _shown(page, selectors):
        text = _clean(byline.attr("content") or byline.text)
        if len(text) <= _LONGEST_NAME and not _YEAR.search(text):
            yield text


def _name(value: object) -> str | None:
    name = re.sub(r"(?i)^(?:(?:written |posted )?by\b:?|author:)\s*", "", _clean(value))
    return (
        name
        if any(map(str.isalpha, name)) and not name.startswith(("http:", "https:", "/", "www."))
        else None
    )


def _dates(page: turbohtml.Document, claims: Claims) -> Iterator[object]:
    yield from _values(claims, "datePublished")
    yield from map(claims.meta.get, _DATE_META)
    yield from _values(claims, "datePosted")
    yield from _values(claims, "dateCreated")
    yield from _datelines(page, _DATELINES)


def _datelines(page: turbohtml.Document, selectors: Iterable[str]) -> Iterator[str]:
    for dateline in _shown(page, selectors):
        yield dateline.attr("datetime") or dateline.attr("content") or dateline.text


def _language(page: turbohtml.Document, claims: Claims) -> str | None:
    root = page.root
    stated = [root.attr("lang"), root.attr("xml:lang")] if root else []
    stated += [claims.meta.get(name) for name in ("content-language", "og:locale", "dc.language")]
    for value in (*stated, *_values(claims, "inLanguage")):
        if tag := _LANGUAGE_TAG.match(_clean(value)):
            subtags = [
                part.upper() if len(part) == 2 else part.title() for part in re.split("[-_]", tag[2])[1:]
            ]
            return "-".join([tag[1].lower(), *subtags])
    return None


def _values(claims: Claims, key: str) -> list[object]:
    """What JSON-LD says of the page, an article's word before that of the web page around it."""
    items = [item for item in claims.items if key in item and _NOT_THE_PAGE.isdisjoint(types_of(item))]
    items.sort(key=lambda item: "headline" not in item)
    return [item[key] for item in items[:_MOST_CANDIDATES]]


def _shown(page: turbohtml.Document, selectors: Iterable[str]) -> Iterator[Element]:
    for selector in selectors:
        yield from (e for e in page.select(selector)[:_MOST_CANDIDATES] if e.closest(_ELSEWHERE) is None)


def _clean(value: object) -> str:
    if not isinstance(value, str):
        return ""
    return one_line(without_controls(unescape(value[: 10 * _LONGEST_TITLE])))[:_LONGEST_TITLE]

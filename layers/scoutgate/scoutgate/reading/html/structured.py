"""What a page says about itself in meta tags, microdata and JSON-LD."""

import re
from collections.abc import Iterator
from typing import Any

import turbohtml

Item = dict[str, Any]

_FORUM_URL = re.compile(
    r"forum|[/.](?:threads?|viewtopic|showthread|community|discuss|discussions?|questions|boards?|foros?)[/.]"
    r"|/(?:t|topic)/[^?]{0,200}\d|/(?:issues|pull|merge_requests)/\d+|/comments/\w+"
)
_LISTING_URL = re.compile(r"/(?:collections?|categor\w{1,3}|c|tags?)/")
_HOME_URL = re.compile(r"https?://[^/]++/?")
_ARTICLE_TYPES = ("Article", "BlogPosting", "Report")
_MOST_ITEMS = 2000


class Claims:
    def __init__(self, page: turbohtml.Document) -> None:
        self.meta: dict[str, str] = {}
        for tag in page.select("meta"):
            name = tag.attr("property") or tag.attr("name") or tag.attr("itemprop") or tag.attr("http-equiv")
            if name and (content := (tag.attr("content") or "").strip()):
                self.meta.setdefault(name.strip().lower(), content)
        self.items = _top_items(page.json_ld())
        self.types = {name for item in self.items for name in types_of(item)}
        self.types.update((e.attr("itemtype") or "").rpartition("/")[2] for e in page.select("[itemtype]"))

    def genre(self, url: str) -> str:
        """One of `forum`, `listing`, `shop`, `story` and `other`."""
        url = url[:500].lower().partition("?")[0]
        shared_as = self.meta.get("og:type", "").lower()
        is_news = any(name.endswith("NewsArticle") for name in self.types)
        if self.types & {"DiscussionForumPosting", "QAPage"} or (_FORUM_URL.search(url) and not is_news):
            return "forum"
        if "CollectionPage" in self.types or (_LISTING_URL.search(url) and "/product" not in url):
            return "listing"
        if _HOME_URL.fullmatch(url):
            return "other"
        if any(name.endswith(_ARTICLE_TYPES) for name in self.types) and shared_as != "product":
            return "story"
        if self.types & {"Product", "ProductGroup"} or shared_as == "product":
            return "shop"
        return "story" if shared_as == "article" else "other"


def types_of(item: Item) -> list[str]:
    return [name.rpartition("/")[2] for name in each(item.get("@type")) if isinstance(name, str)]


def each(value: object) -> Iterator[Any]:
    """JSON-LD allows one value or a list of them anywhere."""
    if isinstance(value, list):
        yield from value
    elif value is not None:
        yield value


def _top_items(blocks: list[Any]) -> list[Item]:
    pending = list(blocks)
    items = []
    for value in pending:
        if isinstance(value, list):
            pending.extend(value)
        elif isinstance(value, dict):
            items.append(value)
            pending.extend(value[key] for key in ("@graph", "mainEntity") if key in value)
    return items[:_MOST_ITEMS]

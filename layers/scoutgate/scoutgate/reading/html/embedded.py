"""Content that a page carries in JSON-LD for its scripts to show."""

import re
from collections.abc import Iterator

import turbohtml
from turbohtml import Element, Text, escape, unescape

from scoutgate.reading.html.cleaning import clean
from scoutgate.reading.html.dom import length_up_to
from scoutgate.reading.html.structured import Claims, Item, each, types_of

# For these, the description is the content. For an article or a site it is only a blurb.
_DESCRIBED = frozenset({"Product", "ProductGroup", "JobPosting", "Event", "Course", "Recipe", "HowTo"})
_PARTS = (
    "recipeIngredient",
    "recipeInstructions",
    "step",
    "itemListElement",
    "acceptedAnswer",
    "suggestedAnswer",
)
_MARKUP = re.compile(r"</(?:p|div|li|ul|b|strong|span|a|h[1-6])>|<br ?/?>")
_SHORTEST = 100
_MOST_CHARS = 1_000_000


def with_embedded_content(shown: Element | None, claims: Claims) -> Element | None:
    """The shown content, completed or replaced where the page's data says more."""
    items = [(item, passages) for item in claims.items if (passages := list(_passages(item, depth=0)))]
    if not items:
        return shown
    # Of several articles or products, none is the page.
    item, passages = max(items, key=lambda found: sum(map(len, found[1])))
    is_answer = "acceptedAnswer" in item
    if is_answer:
        passages = [p for other, found in items if "acceptedAnswer" in other for p in found]
    size = sum(map(len, passages))
    shown_size = length_up_to(shown, size) if shown else 0
    is_product = claims.genre("") == "shop" and "description" in item
    if size < _SHORTEST or (size < 2 * shown_size and not is_product):
        return shown
    embedded = turbohtml.parse_fragment("".join(map(_as_html, passages))[:_MOST_CHARS], positions=False)
    clean(embedded)
    words = " ".join(embedded.strings).lower().split()
    shown_words = set(" ".join(shown.strings).lower().split()) if shown else set()
    if sum(word in shown_words for word in words) >= 0.75 * len(words):
        return shown
    if shown and shown_size and (is_product or is_answer):
        shown.append(embedded)
        return shown
    if isinstance(name := item.get("headline") or item.get("name"), str) and not is_answer:
        embedded.insert(0, Element("h1", children=[Text(unescape(name))]))
    return embedded


def _passages(item: Item, depth: int) -> Iterator[str]:
    keys = ["articleBody", "text"]
    if not _DESCRIBED.isdisjoint(types_of(item)):
        keys.append("description")
    if "acceptedAnswer" in item or "suggestedAnswer" in item:
        keys.insert(0, "name")
    yield from dict.fromkeys(text for key in keys if isinstance(text := item.get(key), str) and text)
    for key in _PARTS if depth < 3 and "BreadcrumbList" not in types_of(item) else ():
        for part in each(item.get(key)):
            if isinstance(part, dict):
                yield from _passages(part, depth + 1)
            elif isinstance(part, str):
                yield part


def _as_html(passage: str) -> str:
    """A passage may be HTML, HTML with its tags escaped, or plain text."""
    if not _MARKUP.search(passage):
        passage = unescape(passage)
    if _MARKUP.search(passage):
        return f"<div>{passage}</div>"
    return "".join(f"<p>{escape(line)}</p>" for line in passage.splitlines() if line.strip())

"""Removes what is never content: scripts, controls, hidden text and a site's landmarks."""

import re
from collections.abc import Sequence
from itertools import islice
from urllib.parse import unquote

from turbohtml import Element

from scoutgate.reading.html.dom import contains, length, one_line, outermost
from scoutgate.reading.html.hidden import remove_hidden

_NEVER_TEXT = (
    *("script", "style", "link", "meta", "title", "template", "svg", "canvas", "object", "embed"),
    *("audio", "video", "source", "map", "noembed", "noframes", "select", "datalist", "input", "textarea"),
    *("rp", "rt", "wbr"),
)
_LANDMARKS = (
    "nav, dialog, [role]:is([role=navigation], [role=contentinfo], [role=search], [role=menu], [role=menubar], "
    "[role=dialog], [role=alertdialog], [role=tooltip])"
)
_UNFOLDING = ":is(h2, h3, h4, h5, dt, th, p) > *, [aria-controls], [role=tab]"
_API_ENTRY = re.compile(
    r"(?i:get|put|post|patch|delete|head|options) /"
    r"|(?:20[0-7]|30[1-8]|4[0-2]\d|50[0-4]) (?![Rr]eviews|[Cc]omments)[A-Za-z]"
)
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_PERMALINK = re.compile(r"[\s\u200b]*[¶#§🔗\uf0c1]?[\s\u200b]*")
# A notice that scripts are off is shorter than this. A script-free copy of the page is longer.
_LONGEST_NOTICE = 400
_LONGEST_BUTTON = 25


def unpack_templates(body: Element) -> None:
    """Puts in place the content that a server sent in templates."""
    if not contains(body, ("template",)):
        return
    _place_streamed_parts(body)
    for shadow in outermost(body.select("template[shadowrootmode]")):
        shadow.replace_with(Element("div", children=[node for content in shadow for node in content]))


def remove_landmarks(body: Element) -> None:
    """Removes what the markup calls navigation, a dialog or the like."""
    for landmark in outermost(body.select(_LANDMARKS)):
        # An unclosed <nav> swallows the rest of the page.
        if (
            landmark.tag == "nav"
            and landmark.select_one("[role=tab]")
            and not landmark.select_one("a[href*='/']")
        ):
            continue
        if contains(landmark, ("main", "h1", "article") if landmark.tag == "nav" else ("main", "h1")):
            continue
        if landmark.attr("role") != "dialog" or not _is_page_itself(landmark, body):
            landmark.extract()


def remove_controls(body: Element) -> None:
    """Removes scripts, media and form controls."""
    for element in list(body.iter_elements(_NEVER_TEXT)):
        element.extract()
    for frame in list(body.iter_elements("iframe")):
        frame.clear()


def remove_unseen(body: Element, styles: Sequence[Element]) -> None:
    for fallback in outermost(body.iter_elements("noscript")):
        if length(fallback) <= _LONGEST_NOTICE:
            # A lazy loader's picture is a placeholder, and the real one follows it here.
            before = next((n for n in islice(fallback.previous_siblings, 2) if type(n) is Element), None)
            if before and before.matches("img[src^='data:']") and (image := fallback.find("img")):
                before.attrs["src"] = image.attr("src")
            fallback.extract()
    remove_hidden(body, styles)
    for button in outermost(body.iter_elements("button")):
        _judge_button(button)


def _judge_button(button: Element) -> None:
    """Removes a button unless its label says something."""
    if contains(button, ("h2", "h3", "h4")):
        return
    button.normalize()
    label = one_line(" ".join(button.strings))
    if _API_ENTRY.match(label) and contains(button, ("span", "strong")):
        # An API's explorer lists its operations and their responses as buttons.
        button.tag = "dt"
        button.text = label
    # A long label, or one that unfolds something, is a question or a section's name.
    elif len(label) <= _LONGEST_BUTTON and not label.endswith(("?", "？")) and not button.matches(_UNFOLDING):
        button.extract()


def _is_page_itself(dialog: Element, body: Element) -> bool:
    """Some sites show a post in a dialog over an otherwise bare page. A notice about cookies is no post."""
    if dialog.select_one("p ~ p") is None or len(text := dialog.text) < _LONGEST_NOTICE:
        return False
    paragraphs = sum(1 for _ in dialog.iter_elements("p"))
    is_most = next(islice(body.iter_elements("p"), paragraphs + 1, None), None) is None
    return is_most and not re.search(r"(?i)cookie|privacy|subscri", text)


def _place_streamed_parts(body: Element) -> None:
    """React sends slow parts of a page last and hidden, as "S:1", for the placeholder "B:1" or "P:1"."""
    slots = {
        name[2:]: e
        for e in body.iter_elements("template")
        if (name := e.attr("id") or "")[:2] in ("B:", "P:")
    }
    for part in body.select("div[hidden][id^='S:']") if slots else ():
        slot = slots.pop((part.attr("id") or "")[2:], None)
        if slot and part not in slot.ancestors:
            part.attrs.clear()
            slot.replace_with(part.extract())


def remove_permalinks(body: Element, url: str) -> None:
    """Empties the "¶" beside a heading, and unlinks a heading that is a link to its own place."""
    page = url.partition("#")[0]
    for link in outermost(body.select("a[href*='#']")):
        address, _, fragment = (link.attr("href") or "").partition("#")
        if not page.endswith(address) or contains(link, ("img",)):
            continue
        is_sign = len(label := link.text) < 100 and _PERMALINK.fullmatch(label)
        if is_sign or link.closest(_HEADINGS) or link.select_one(_HEADINGS):
            del link.attrs["href"]
            if is_sign:
                link.clear()
            if is_sign and link.closest(f"{_HEADINGS}, dt") and not link.attr("name"):
                # Its address is what gets shared, even where a script maps that to another id.
                link.attrs["name"] = unquote(fragment)

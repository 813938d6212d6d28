"""Removes text that a visitor neither sees nor can unfold."""

import re
import sys
from collections import Counter
from collections.abc import Sequence

from turbohtml import Element

from scoutgate.reading.html.dom import contains, length, length_up_to, outermost

# A style is searched with a ";" before it, since a pattern that opens with a literal is much faster.
_HIDING_STYLE = re.compile(
    r";\s*+(?:display\s*+:\s*+none|visibility\s*+:\s*+(?:hidden|collapse)"
    r"|(?:left|top|text-indent)\s*+:\s*+-(?:\d{4}|999))"
)
# These count only on bare text. On a wrapper they serve the layout, or start an animation.
_FAINT_STYLE = re.compile(r";\s*+(?:font-size|opacity)\s*+:\s*+0(?:px|pt|r?em|%)?\s*+(?:[;!]|$)")
# A quick first look, since most styles hide nothing.
_MAY_HIDE = (
    "[style]:is([style*=none i], [style*=visib i], [style*=': -'], [style*=':-'], [style*=opacity i], "
    "[style*=font-size i])"
)
_HIDING_CLASSES = (
    ".hidden, .d-none, .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, "
    ".material-icons, .material-symbols-outlined"
)
# "hidden md:block" is hidden only on a telephone.
_SHOWN_WHEN_WIDE = re.compile(r"(?:sm|md|lg|xl)(?::!?|-)(?:block|flex|grid|inline|table|contents|not-sr)")
# A tab or a folded answer is hidden only until it is clicked.
_ONE_CLICK_AWAY = re.compile(
    r"until-found|tab-?pane|region|accordion|faq|tabs|collapse|spoiler|footnote|endnote"
)
_NAME = re.compile(r"[.#][A-Za-z][A-Za-z0-9_-]*+")
# A longer style sheet has states and screen sizes, which only a browser can work out.
_LONGEST_STYLE_SHEET = 5000
_MOST_NAMES = 20
_DEEPEST_HIDING = 3
# Less text than this is a placeholder: "Loading…".
_LONGEST_PLACEHOLDER = 12


def remove_hidden(body: Element, styles: Sequence[Element]) -> None:
    marked = ", ".join((_HIDING_CLASSES, *_hidden_names(styles), "[hidden]", "i[aria-hidden=true]"))
    scopes = [body]
    for _ in range(_DEEPEST_HIDING):
        hidden = outermost(
            element
            for scope in scopes
            for element in scope.select(f"{marked}, {_MAY_HIDE}")
            if _is_hidden(element, marked)
        )
        scopes = [element for element in hidden if _stands_for_shown(element)]
        page = _awaiting_page(body, hidden)
        for element in set(hidden).difference(scopes, page):
            element.extract()
        scopes += page
        if not scopes:
            break


def _is_hidden(element: Element, marked: str) -> bool:
    attr = element.attr
    style = attr("style")
    if not style or not _is_hidden_by(f";{style.lower()}", element):
        if style is not None and not element.matches(marked):
            return False
        if _SHOWN_WHEN_WIDE.search(attr("class") or "") and not element.matches("[hidden], i"):
            return False
    if element.tag == "aside" and attr("id") and element.closest("article"):
        # A note, which a click on its mark shows.
        return False
    return not _ONE_CLICK_AWAY.search(f"{attr('hidden')} {attr('role')} {attr('class')}".lower())


def _is_hidden_by(style: str, element: Element) -> bool:
    return bool(_HIDING_STYLE.search(style) or (_FAINT_STYLE.search(style) and _is_bare(element, style)))


def _is_bare(element: Element, style: str) -> bool:
    return "trans" not in style and next(element.iter_elements(), None) is None


def _stands_for_shown(element: Element) -> bool:
    """Code is hidden behind language tabs, and a formula behind a picture of it."""
    parts = outermost(element.iter_elements(("pre", "math"), include_self=True))
    return bool(parts) and 2 * sum(map(length, parts)) > length(element)


def _awaiting_page(body: Element, hidden: list[Element]) -> list[Element]:
    """The page itself, where it is hidden until its scripts have run."""
    largest = max(hidden, key=lambda element: len(element.text), default=None)
    if largest is None or (size := length_up_to(largest, sys.maxsize)) < 200:
        return []
    beside = length_up_to(body, 2 * size) - size
    is_page = largest.tag == "main" or contains(largest, ("h1", "main"))
    return [largest] if beside <= _LONGEST_PLACEHOLDER or (is_page and beside < size) else []


def _hidden_names(styles: Sequence[Element]) -> list[str]:
    """The classes and ids that a short style sheet hides, and says nothing else about."""
    style_sheet = ""
    for style in styles:
        if len(style_sheet := style_sheet + style.text) > _LONGEST_STYLE_SHEET:
            return []
    if "none" not in style_sheet:
        return []
    names: list[str] = []
    depth, selectors = 0, ""
    for text, brace in re.findall(r"([^{}]*+)([{}]|$)", re.sub(r"(?s)/\*.*?(?:\*/|$)", "", style_sheet)):
        if brace == "{":
            depth, selectors = depth + 1, "" if depth else text
        elif (depth := depth - 1) == 0 and _HIDING_STYLE.search(f";{text.lower()}"):
            names += filter(_NAME.fullmatch, map(str.strip, selectors.split(",")))
    mentions = Counter(_NAME.findall(style_sheet))
    return [name for name in names if mentions[name] == 1][:_MOST_NAMES]

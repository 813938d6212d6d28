"""Escapes only the text that Markdown would take for markup.

The output is read, searched and pasted by models, so identifiers (`__init__`, `list[int]`, `Map<K, V>`),
paths and TeX stay as they are. Emphasis is never written with underscores, so they need no escape.
"""

import re
from itertools import compress

from turbohtml import Element, Node, Text

from scoutgate.reading.html.dom import text_nodes
from scoutgate.reading.html.outline import BLOCK_TAGS, HEADINGS

_VERBATIM = "pre, code, kbd, samp, math"
_HTML_NAMES = (
    "a|abbr|address|area|article|aside|audio|b|base|blockquote|body|br|button|canvas|center|code|d[dlt]|del"
    "|details|dialog|div|em|embed|font|footer|form|frame|frameset|h[1-6r]|head|header|html|i|iframe|img|input"
    "|label|li|link|main|marquee|math|meta|nav|noembed|noframes|noscript|object|[ou]l|option|p|plaintext|pre|q|s"
    "|script|section|select|small|source|span|strong|style|su[bp]|svg|t[dhr]|table|template|textarea|title|u"
    "|video|xmp"
)
# TeX holds no HTML tag, so a tag between dollar signs is still escaped.
_NO_TAG = r"(?!<[A-Za-z/!?][^<>$]{0,200}+>)"
_MISREAD = re.compile(
    rf"""
    (?P<tex> \$\$(?:{_NO_TAG}[^$`])++\$\$ | \$(?![\s\d])(?:{_NO_TAG}[^$`])++(?<!\s)\$(?!\d)
      | \\[(\[](?:{_NO_TAG}[^\\`]|\\[^()\[\]<])*+\\[)\]] )
  | (?<!\\)(?P<backslashes>\\*+)(?P<mark>
        ` | (?P<stars>\*++) | (?P<tildes>~~++) | (?<=\])\(
      | &(?=\#?\w{{1,32}};)
      | <(?=[!?] | /?(?i:{_HTML_NAMES})(?:[\s/>]|$) | /?[A-Za-z][\w-]*+[\s/][^<>=]*+= | [A-Za-z][\w+.-]*+:[^\s<>:]) )
    """,
    re.VERBOSE,
)
# A star that can open emphasis, and after it one that can close it.
_OPENING_STAR = re.compile(r"(?<!\w)\*[^\s*,)]|\*\w")
_CLOSING_STAR = re.compile(r"[^\s*(\[]\*++(?!\w)|\w\*")
_BLOCK_MARK = re.compile(
    r"\s*+(?=#{1,6}(?:\s|$)|>|~~~|\[[^\[\]]++\]:\s*+\S++\s*+$|(?:[-=_*]\s*+){3,}+$|[-=]++\s*+$)"
)
_LINE_HOLDERS = (BLOCK_TAGS | {"br", "body"}) - HEADINGS
_PAIRED_BRACKETS = re.compile(r"(?:[^\[\]]++|\[[^\[\]]*+\])*+")


def escape_text(content: Element) -> None:
    """Escapes the text in place, for a renderer that adds no escapes of its own."""
    suspects = [text and _may_need_escapes(text) for text in map(str.strip, content.strings)]
    for node in compress(text_nodes(content), suspects):
        holder = node.parent
        if isinstance(holder, Element) and holder.closest(_VERBATIM) is None:
            node.data = _escaped(node, holder)


def _may_need_escapes(text: str) -> bool:
    return text[0] in "#>=_-" or text[-1] in "!\\" or "[" in text or "]" in text or _may_be_misread(text)


def _may_be_misread(text: str) -> bool:
    """A quick first look, since `_MISREAD` is slow and most text has nothing for it."""
    return (
        "*" in text
        or "`" in text
        or "<" in text
        or "~" in text
        or ("&" in text and ";" in text)
        or ("]" in text and "](" in text)
    )


def _escaped(node: Text, holder: Element) -> str:
    text = node.data
    if _may_be_misread(text):
        text = _escape_marks(text)
    if not _PAIRED_BRACKETS.fullmatch(text) and holder.closest("a"):
        text = re.sub(r"[\[\]]", r"\\\g<0>", text)
    if (mark := _BLOCK_MARK.match(text)) and _starts_line(node):
        text = f"{mark[0]}\\{text[mark.end() :]}"
    after = node.next_sibling
    follows = after.tag if type(after) is Element else ""
    # The last character may combine with the mark that comes next.
    if (
        (text[-1] == "!" and follows == "a")
        or (text[-1] == "<" and follows not in ("a", "code") and text[-2:-1] != "\\")
        or (text[-1] == "\\" and (follows or holder.tag not in BLOCK_TAGS))
    ):
        return f"{text[:-1]}\\{text[-1]}"
    return text


def _escape_marks(text: str) -> str:
    opening = _OPENING_STAR.search(text) if "*" in text else None
    has_emphasis = bool(opening and _CLOSING_STAR.search(text, opening.start() + 1))
    has_strike = text.count("~~") > 1

    def escape(found: re.Match[str]) -> str:
        if found["tex"] or (found["stars"] and not has_emphasis) or (found["tildes"] and not has_strike):
            return found[0]
        return found["backslashes"] * 2 + "".join(f"\\{mark}" for mark in found["mark"])

    return _MISREAD.sub(escape, text)


def _starts_line(node: Node) -> bool:
    while True:
        before = next((n for n in node.previous_siblings if type(n) is not Text or n.data.strip()), None)
        edge = before or node.parent
        if not isinstance(edge, Element):
            return edge is None
        if edge.tag in _LINE_HOLDERS or (before and edge.tag in HEADINGS):
            return True
        if before or edge.tag in ("a", "td", "th", *HEADINGS):
            return False
        node = edge

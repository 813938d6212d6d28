"""Rewrites highlighted code as `<pre><code class="language-x">`, and API signatures as `<code>`."""

import re
from itertools import islice

from turbohtml import Element, Node, Text

from scoutgate.reading.html.dom import contains, one_line, outermost

_GUTTERS = (
    "[class*=lineno i], [class*=line-num i], [class*=linenum i], [class*=line_num i], [class*=gutter i], "
    "[class*=ln-num], [data-line-number], .ln, .lnt, .gl"
)
# Highlighters and editors that make a block of code without <pre>.
_UNMARKED = (
    "td.code, table.highlight, div:is([class^=cm-content], [class^=CodeMirror-code], [style*='white-space: pre;'], "
    "[data-lang].code-block, [class=fragment]:has(> div.line))"
)
_SIGNATURES = (
    "dt:is(.sig, :has(> .descname, > .sig-name)), h3.code-header, h4.code-header, "
    "div:is([class=memproto], [class^=method-heading])"
)
_BESIDE_SIGNATURE = "a:has(> .viewcode-link), .method-click-advice"
_LINE_TAGS = frozenset({"div", "p", "li", "tr", "pre"})
_GRID_TAGS = frozenset({"table", "tbody", "tr", "ol"})
_LINE_CLASS = re.compile(r"(?:^|[ _-])line(?: |$)")
_LANGUAGE_CLASS = (
    r"(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-)?|brush: ?|sourceCode |hljs )"
    r"(?!hljs|language-)([\w+#-]+)"
)
_LANGUAGE = r"[a-z][a-z0-9+#_-]{0,19}"
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "text", "undefined", "nohighlight"})


def plain_code(body: Element) -> None:
    for signature in outermost(body.select(_SIGNATURES)):
        signature.remove(_BESIDE_SIGNATURE)
        for part in list(signature.iter_elements(("div", "tr", "br", "span"))):
            if part.tag != "span" or part.has_class("mlabel"):
                part.insert_before(Text(" "))
        _replace_content(signature, Element("code", children=[Text(one_line(signature.text))]))
    _mark_blocks(body)
    if not contains(body, ("pre",)):
        return
    _remove_gutter_columns(body)
    for block in outermost(body.select("pre")):
        language = _language(block)
        block.remove("button")
        for gutter in outermost(block.select(_GUTTERS)):
            if "".join(gutter.text.split()).isdigit():
                gutter.extract()
        _remove_line_numbers(block)
        text = _text(block).replace("\xa0", " ").strip("\n").rstrip()
        attributes = {"class": f"language-{language}"} if language else {}
        name = block.attr("id")
        block.attrs.clear()
        block.attrs.update({"id": name} if name else {})
        _replace_content(block, Element("code", attributes, [Text(text)]))


def _replace_content(element: Element, content: Element) -> None:
    """The link targets in the old content stay, as empty spans before the new."""
    names = [target.attr("id") or target.attr("name") for target in element.select("[id], a[name]")]
    element.clear()
    element.append(content)
    if names:
        element.insert_before(*(Element("span", {"id": name}) for name in names))


def _mark_blocks(body: Element) -> None:
    for element in outermost(body.select(f"pre, code, {_UNMARKED}")):
        if element.tag == "pre" or not _stands_alone(element) or "\n" not in _text(element).strip():
            continue
        if element.tag == "td":
            element.wrap_children(Element("pre"))
        else:
            element.wrap(Element("pre"))


def _stands_alone(element: Element) -> bool:
    beside = (element.previous_sibling, element.next_sibling)
    return not any(type(node) is Text and node.data.strip() for node in beside)


def _remove_gutter_columns(body: Element) -> None:
    """Removes each cell or marked element that counts off the lines of the code beside it."""
    for block in outermost(body.select("pre")):
        for holder in (block, *islice(block.ancestors, 3)):
            column = next((n for n in islice(holder.previous_siblings, 2) if type(n) is Element), None)
            if column and (column.tag == "td" or column.matches(_GUTTERS)) and _counts(column):
                column.extract()
                break


def _remove_line_numbers(block: Element) -> None:
    """Removes those that no class marks: elements that count 1, 2, 3, each before the box of its line."""
    if next(iter(block.stripped_strings), "") != "1":
        return
    numbers = [each for each in block.select("div > :first-child:has(+ div)") if not each.select_one("*")]
    if all(each.text == str(line) for line, each in enumerate(numbers, 1)):
        for number in numbers:
            number.extract()


def _counts(column: Element) -> bool:
    opening = [number for text in islice(column.stripped_strings, 5) for number in text[:40].split()[:5]]
    return bool(opening) and all(map(str.isdigit, opening)) and "".join(column.text.split()).isdigit()


def _language(block: Element) -> str | None:
    for holder in (block.find("code"), block, *islice(block.ancestors, 3)):
        if isinstance(holder, Element):
            named = re.search(_LANGUAGE_CLASS, (holder.attr("class") or "")[:300])
            name = holder.attr("data-language") or holder.attr("data-lang") or (named[1] if named else "")
            if re.fullmatch(_LANGUAGE, name := name[:30].lower()):
                return None if name in _NO_LANGUAGE else name
    return None


def _text(block: Element) -> str:
    """The text as it is laid out, where an element for each line may stand in for newlines."""
    parts = ["\n"]
    owed = 0
    # None marks the end of a line's element.
    pending: list[Node | None] = [block]
    while pending:
        node = pending.pop()
        if node is None:
            owed = owed or int(not parts[-1].endswith("\n"))
        elif type(node) is Element and node.tag != "br":
            inside = list(node)
            if node.tag in _GRID_TAGS:
                inside = [child for child in inside if type(child) is Element]
            if node.tag in _LINE_TAGS or _is_variant(node) or _LINE_CLASS.search(node.attr("class") or ""):
                if node.tag in _LINE_TAGS:
                    owed = owed or int(not parts[-1].endswith("\n"))
                owed += not inside
                pending.append(None)
            pending.extend(reversed(inside))
        elif text := node.data if type(node) is Text else "\n" * (type(node) is Element):
            if owed and type(node) is Element and _is_only_child(node):
                owed += 1
            parts.append("\n" * (owed - text.startswith("\n")) + text)
            owed = 0
    return "".join(parts)


def _is_variant(element: Element) -> bool:
    """A block may hold the same example twice, for a switch to choose from."""
    after = element.next_sibling
    return element.tag == "code" and type(after) is Element and after.tag == "code" and "\n" in element.text


def _is_only_child(node: Node) -> bool:
    return node.previous_sibling is None and node.next_sibling is None

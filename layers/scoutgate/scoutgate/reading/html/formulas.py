"""Rewrites each formula, in whatever form, as one `<math>` element whose text is TeX between dollar signs."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, unquote_plus

from turbohtml import Element, Text, unescape

from scoutgate.reading.html.dom import one_line, outermost

_TEX_ATTRIBUTES = ("data-tex", "data-latex", "data-math", "data-formula", "data-equation", "alttext")
# A renderer's wrapper holds a formula in several forms: a picture or its like, MathML and the source.
_WRAPPERS = (
    "span:is([class^=katex], [class^=mwe-math-element], [class^=MathJax]:is(.MathJax, .MathJax_SVG)), "
    "div[class^=mwe-math-element]"
)
_PICTURES = (
    "img:is([alt*='\\\\'], [src*='%5C' i], [src*=latex], [eeimg], .latex, .tex, .math, .equation, [class^=formula], "
    ".math > *, .math > p > *)"
)
_FORMULAS = (
    f"math, mml\\:math, mjx-container, {_WRAPPERS}, {_PICTURES}, script[type^='math/'], [data-tex], [data-latex], "
    "[data-math], [data-entry]:has(> math)"
)
_DISPLAYED = (
    ".katex-display, .MathJax_Display, .math-block, .math-display, .formulaDsp, [display=block], [display=true], "
    "[type*='mode=display']"
)
# What MathJax 2 puts before the script that holds the source.
_RENDERING = "[class^=MathJax], .mjx-chtml"
_COMMAND = r"(?<![\w:\\])\\[A-Za-z]{2,}|\\[A-Za-z]+\{"
_TEX_IN_URL = r"[?&](?:latex|chl|tex|math|eq|formula)=([^&]+)|\?([^&]*+)$|/([^/?]*+)$"
_FILE_NAME = r"(?i)\.(?:png|jpe?g|gif|svg|webp)$"
_DELIMITED = r"(\$\$?)(.*)\1|\\[(\[](.*)\\[)\]]"
# A blank means nothing in TeX, and keeps Markdown from seeing a tag or a link.
_LIKE_MARKUP = r"<(?=[A-Za-z/!?][^<>]*+>|\w++[\s/]++\w++=)|\](?=\((?:[\w\s]++:|/))"
_DISPLAYED_TEX = (r"\begin{align}", r"\begin{align*}", r"\begin{equation", r"\begin{gather")
_TEX_COMMENT = r"(?<!\\)%[^\n]*+\n"
# Wikipedia wraps every formula in this.
_STYLE_GROUP = r"\{\\(?:display|text)style (.*)\}"


def rewrite_formulas(body: Element) -> None:
    found = body.select(_FORMULAS)
    renderings = {node for element in found if element.tag == "script" for node in _renderings(element)}
    for rendering in renderings:
        rendering.extract()
    for element in outermost(body.select(_FORMULAS) if renderings else found):
        if element.closest("pre"):
            continue
        if not (tex := _tidy(_source(element))):
            if element.tag == "mjx-container":
                element.replace_with(Text("[formula not in the page]"))
            continue
        is_displayed = element.tag in ("div", "p") or tex.startswith(_DISPLAYED_TEX) or _is_displayed(element)
        tex = re.sub(_LIKE_MARKUP, r"\g<0> ", tex)
        mark = "$$" if is_displayed else "$"
        formula = Element("math", children=[Text(f"{mark}{tex}{mark}")])
        if element.tag in ("div", "p", "td", "li"):
            element.clear()
            element.append(formula)
        else:
            if name := element.attr("id"):
                formula.attrs["id"] = name
            # Two displayed formulas in a row must not run together.
            element.replace_with(*([Text(" "), formula, Text(" ")] if is_displayed else [formula]))


def _source(element: Element) -> str:
    if element.tag == "img":
        return _image_source(element)
    if element.tag == "script":
        return element.text if "tex" in (element.attr("type") or "") else ""
    math = element.select_one("math, mml\\:math") or element.select_one("mjx-math, [data-mml-node=math]")
    for holder in (element, math or element):
        if tex := next(filter(None, map(holder.attr, _TEX_ATTRIBUTES)), None):
            # On some sites these attributes are switches.
            return "" if tex in ("true", "false") else tex
    if annotation := element.select_one("annotation[encoding*=tex i]"):
        return annotation.text
    if tex := element.attr("data-entry"):
        return tex
    if math or element.tag.endswith("math"):
        # Few pages need the tables of symbols.
        from scoutgate.reading.html.mathml import to_tex

        return to_tex(math or element)
    image = element.find("img")
    return image.attr("alt") or "" if image else ""


def _image_source(image: Element) -> str:
    alt, address = image.attr("alt") or "", image.attr("src") or ""
    is_marked = image.matches(".latex, .tex, .math, .equation, [class^=formula], [eeimg], .math img")
    if alt and not re.search(_FILE_NAME, alt) and (is_marked or re.search(_COMMAND, alt)):
        return unescape(alt)
    found = re.search(_TEX_IN_URL, address[-2000:])
    if not found:
        return ""
    tex = unquote_plus(found[1]) if found[1] else unquote(found[2] or found[3] or "").replace("&space;", " ")
    is_service = "latex" in address.partition("?")[0] and "?" in address
    return (
        tex
        if not re.search(_FILE_NAME, tex) and (re.search(_COMMAND, tex) or (is_service and found[1]))
        else ""
    )


def _tidy(tex: str) -> str:
    tex = one_line(re.sub(_TEX_COMMENT, " ", tex))
    if delimited := re.fullmatch(_DELIMITED, tex):
        tex = delimited[2] or delimited[3] or ""
    styled = re.fullmatch(_STYLE_GROUP, tex)
    return (styled[1] if styled and _is_balanced(styled[1]) else tex).strip()


def _is_balanced(tex: str) -> bool:
    depth = 0
    for brace in re.findall(r"\\.|[{}]", tex):
        depth += (brace == "{") - (brace == "}")
        if depth < 0:
            return False
    return True


def _is_displayed(element: Element) -> bool:
    return element.matches(_DISPLAYED) or element.select_one("math[display=block]") is not None


def _renderings(script: Element) -> Iterator[Element]:
    for node in script.previous_siblings if "tex" in (script.attr("type") or "") else ():
        if type(node) is Element and node.matches(_RENDERING):
            yield node
        elif type(node) is not Text or node.data.strip():
            break

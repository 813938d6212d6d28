"""Recognises a page whose content, or some of it, only its scripts would bring."""

import re
from functools import cache

from turbohtml import Element

from scoutgate.reading.html.survey import Survey
from scoutgate.reading.walls import is_placeholder, is_script_shell

_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #main, #content, app-root, main"
_FRAME_ROLES = frozenset({"header", "form", "legal"})
_LONGEST_SHELL = 1000
_MOST_BESIDE_MOUNT_POINT = 200

# A page with this much text has its content, whatever else is still loading.
LONGEST_INCOMPLETE = 2000
# An empty element is a weaker sign than a placeholder.
_LONGEST_BESIDE_EMPTY_ELEMENT = 1000
_AROUND_CONTENT = "header, footer, aside, form, button, a, [aria-hidden=true]"
_BUSY = "[aria-busy=true], [class*=skeleton i], [class*=spinner i], [class*=shimmer i]"
_NO_CONTENT = re.compile(
    r"(?i)icon|\bads?\b|advert|banner|cookie|consent|modal|overlay|portal|toast|chat|analytics"
)
_MOST_CANDIDATES = 2000


def is_shell(survey: Survey, has_scripts: bool) -> bool:
    """Whether the page has nothing but a frame around content that is yet to come."""
    rows = zip(survey.outline.blocks, survey.clutter, survey.near, strict=True)
    plain = [(block, roles) for block, clutter, roles in rows if not clutter]
    if sum(block.size for block, _ in plain) > _LONGEST_SHELL:
        return False
    if not plain:
        return sum(survey.prose) <= _LONGEST_SHELL and (has_scripts or survey.headline is None)
    own = [block for block, roles in plain if _FRAME_ROLES.isdisjoint(roles)]
    if has_scripts and sum(block.size - block.linked for block in own) <= _MOST_BESIDE_MOUNT_POINT:
        mounts = survey.outline.body.select(_MOUNT_POINTS)[:8]
        if any(map(_is_empty, mounts)):
            return True
    return is_script_shell("\n\n".join(block.text for block in own if block.linked < block.size))


def is_incomplete(body: Element, scripts: list[Element], size: float) -> bool:
    """Whether a cleaned page shows signs of more to come than its `size` characters of content."""
    if size > LONGEST_INCOMPLETE:
        return False
    is_short = size <= _LONGEST_BESIDE_EMPTY_ELEMENT
    if is_short and any(map(_is_in_content, body.select("iframe[src], iframe[srcdoc]")[:20])):
        return True
    if not scripts or not size:
        return bool(scripts)

    @cache
    def names_in_code() -> set[str]:
        code = " ".join(script.text[:100_000] for script in scripts[:50])
        return set(re.findall(r"""["'`]#?([\w-]++)["'`]""", code))

    for element in body.select(":not(:has(> *))")[:_MOST_CANDIDATES]:
        if _is_empty(element):
            name = element.attr("id")
            is_filled_later = is_short and ("-" in element.tag or bool(name and name in names_in_code()))
            is_sign = is_filled_later or element.matches(f"{_MOUNT_POINTS}, {_BUSY}")
        else:
            is_sign = is_placeholder(element.text)
        if is_sign and _is_in_content(element):
            return True
    return False


def _is_empty(element: Element) -> bool:
    return next(element.stripped_strings, None) is None


def _is_in_content(element: Element) -> bool:
    names = f"{element.tag} {element.attr('id')} {element.attr('class')}"[:300]
    is_tiny = element.attr("width") in ("0", "1") or element.attr("height") in ("0", "1")
    return not is_tiny and not _NO_CONTENT.search(names) and element.closest(_AROUND_CONTENT) is None

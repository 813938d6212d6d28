"""A rule, set by hand, that keeps the notes to which kept content refers."""

from typing import Any
from urllib.parse import unquote

from scoutgate.reading.html.outline import HEADINGS, Outline
from scoutgate.reading.html.survey import Survey

_LONGEST_MARK = 6
# A target with more text than this is a part of the page, and not a note.
_LONGEST_NOTE = 5000
_NOT_NOTES = frozenset({"comments", "navigation", "popup", "related"})


def note_blocks(survey: Survey, kept: set[int]) -> set[int]:
    """The blocks that are marked as notes, and those to which a note's mark in kept text leads."""
    outline = survey.outline
    found = {
        block.index
        for block, roles in zip(outline.blocks, survey.near, strict=True)
        if "footnote" in roles
        and _NOT_NOTES.isdisjoint(roles)
        # In a footer, "footnotes" is also a name for the small print, which has no numbers.
        and ("footer" not in roles or block.text[0].isdigit())
        and survey.genre in ("story", "other")
    }
    body = outline.body
    names = {
        unquote((mark.attr("href") or "").partition("#")[2]) or mark.attr("data-definition")
        for mark in body.select("a[href*='#'], span[data-definition]")
        if outline.places.get(mark) in kept and _is_mark(mark.text.strip())
    } - {None, ""}
    if not names or survey.genre == "forum":
        return found
    for target in body.select("[id], a[name]"):
        if target.attr("id") in names or target.attr("name") in names:
            index = _box_of(outline, target)
            if outline.total_size[index] <= _LONGEST_MARK + 1:
                # The target is only the note's number.
                index = survey.wider[index]
            if outline.total_size[index] <= _LONGEST_NOTE and outline.tags[index] not in HEADINGS:
                found.update(outline.span(index))
    return found


def _is_mark(label: str) -> bool:
    core = label.strip("[]()")
    return 0 < len(label) <= _LONGEST_MARK and (
        core.isdigit() or core in "*†‡" or (len(core) == 1 and core.isalpha())
    )


def _box_of(outline: Outline, element: Any) -> int:
    while element not in outline.places:
        element = element.parent
    return outline.places[element]

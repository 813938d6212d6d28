"""What must come with a passage for it to make sense."""

import re

from scoutgate.reading.excerpts import vocabulary
from scoutgate.reading.excerpts.layout import Layout
from scoutgate.reading.excerpts.passages import Passage

_MOST_STACKED_HEADINGS = 3
_MOST_PASSAGES_A_UNIT = 80
_STEP = re.compile(r"\d{1,3}[.)] ")
_ENTRY_LABEL = re.compile(r"^[-# ]*`|^[-# ]+[\w.\\]+ ?\(.*\)$")
_LEAD_IN = re.compile(r"[A-Za-z* ]{1,16}:?")
_POINTS_BACK = re.compile(vocabulary.POINTS_BACK)


def with_its_text(layout: Layout, number: int) -> list[int]:
    """A heading says little alone, so it comes with the text under it or not at all."""
    run = [number]
    while layout.sections.get(run[-1]) and len(run) <= _MOST_STACKED_HEADINGS:
        run.append(run[-1] + 1)
    return run


def leads_in(layout: Layout, number: int) -> bool:
    """Whether it is a word such as "Note", or a signature with no text under it, that needs what follows."""
    passage, text = layout.passages[number], layout.texts[number]
    if number in layout.sections and _ENTRY_LABEL.search(text):
        return not layout.sections[number]
    return bool(_LEAD_IN.fullmatch(text)) and passage.kind == "prose" and passage.start == passage.block


def summary_of(layout: Layout, entry: range) -> list[int]:
    """The opening sentences of an entry's description."""
    for number in entry[1:]:
        block = layout.blocks[layout.passages[number].block]
        is_description = layout.passages[number].kind == "prose" and layout.texts[
            block[-1]
        ].rstrip().endswith((".", ":", "。"))
        if is_description and not re.match(vocabulary.ENTRY_NOTE, layout.texts[number]):
            return block[:2]
    return []


def whole_unit(layout: Layout, text: str, number: int) -> range | None:
    """The table or the numbered steps that a passage is part of."""
    is_table = layout.passages[number].kind == "row"
    if not (is_table or _is_in_steps(text, layout.passages[number])):
        return None
    page = layout.pages[layout.page_of[number]]

    def far_end(step: int) -> int:
        last = number
        while last + step in page and abs(last - number) < _MOST_PASSAGES_A_UNIT:
            passage, first = layout.passages[last + step], min(last, last + step)
            if not (passage.kind == "row" if is_table else _is_in_steps(text, passage)):
                break
            gap = text[layout.passages[first].end : layout.passages[first + 1].start]
            if gap.strip() or (is_table and "\n\n" in gap):
                break
            last += step
        return last

    unit = range(far_end(-1), far_end(1) + 1)
    return unit if is_table or any(_STEP.match(text, layout.passages[n].block) for n in unit) else None


def _is_in_steps(text: str, passage: Passage) -> bool:
    """What is indented under a step is part of it."""
    return bool(_STEP.match(text, passage.block)) or (passage.block > 0 and text[passage.block - 1] in " \t")


def context(layout: Layout, number: int) -> list[int]:
    """What a passage leans on: its entry's signature, its heading, its introduction, or what its "It" stands for."""
    label = layout.labels.get(number)
    is_entry = (
        label is not None and number not in layout.sections and _ENTRY_LABEL.search(layout.texts[label])
    )
    return [*(with_its_text(layout, label or 0) if is_entry else ()), *_passage_before(layout, number)]


def _passage_before(layout: Layout, number: int) -> list[int]:
    before = number - 1
    if before not in layout.pages[layout.page_of[number]] or before in layout.titles:
        return []
    is_in_paragraph = layout.passages[before].block == layout.passages[number].block
    points_back = is_in_paragraph and _POINTS_BACK.match(layout.texts[number])
    return [before] if points_back or before in layout.introduced or before in layout.sections else []

"""Reduces a tree to what a visitor sees or can unfold, in plain markup."""

from collections.abc import Sequence

from turbohtml import Element

from scoutgate.reading.html.code import plain_code
from scoutgate.reading.html.formulas import rewrite_formulas
from scoutgate.reading.html.tables import flatten_layout_tables
from scoutgate.reading.html.unseen import (
    remove_controls,
    remove_landmarks,
    remove_permalinks,
    remove_unseen,
    unpack_templates,
)
from scoutgate.reading.html.widgets import bracket_side_notes, label_tabs, name_icons


def clean(body: Element, styles: Sequence[Element] = (), url: str = "") -> None:
    """`styles` are the page's <style> elements that apply on a screen."""
    unpack_templates(body)
    remove_landmarks(body)
    # These two read scripts, pictures and hidden text, which the later steps remove.
    rewrite_formulas(body)
    name_icons(body)
    remove_controls(body)
    label_tabs(body)
    bracket_side_notes(body)
    remove_unseen(body, styles)
    remove_permalinks(body, url)
    plain_code(body)
    flatten_layout_tables(body)

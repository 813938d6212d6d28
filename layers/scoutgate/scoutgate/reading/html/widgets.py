"""Puts into words what tabs, icons and side notes say by their place or their look."""

import re
from collections.abc import Iterator
from itertools import compress, islice

from turbohtml import Element, Text

from scoutgate.reading.html.dom import length, one_line, outermost
from scoutgate.reading.html.outline import Outline
from scoutgate.reading.markup import without_controls

# The class of the line that names a tab's panel.
TAB_LABEL = "scoutgate-label"
# The attribute of that line that names the tabs with no panel.
_OTHER_TABS = "data-other-tabs"

_TABS = (
    "[role=tab], [data-toggle]:is([data-toggle=tab], [data-toggle=pill]), "
    "[data-bs-toggle]:is([data-bs-toggle=tab], [data-bs-toggle=pill]), "
    "label:is(.tabbed-set > *, .tabbed-labels > *, .tabs > *, .sd-tab-label)"
)
_PANELS = "[role=tabpanel], .tab-pane, .tabbed-block, .sd-tab-content, .blocks > div"
_LONGEST_LABEL = 80
_MOST_TABS = 1000

_CELLS = "td, th, [role$=cell]"
_ICONS = "svg, i, img, [role=img], [class*=icon], input[type=checkbox], .sr-only, .visually-hidden"
_LABELLED_ICONS = ":is(p, li, dd) [role=img][aria-label]:is(svg, i, span)"
_TASK_BOXES = "input[type=checkbox][disabled]:is(li > *, li > p > *)"
_YES = r"(?i)(?<![a-z])(?:check(?:mark)?|tick|yes)(?![a-z])"
_NO = r"(?i)(?<![a-z])(?:xmark|times|cross|close|(?:lucide|bi|icon)-x)(?![a-z])"

_SIDE_NOTES = "span:is(.sidenote, .marginnote, .footnoteContent, .footnote-content, .ltx_note_content)"


def label_tabs(body: Element) -> None:
    """Moves each tab's label to the top of its panel, and shows the panel."""
    tabs = outermost(body.select(_TABS))[:_MOST_TABS]
    if not tabs:
        return
    by_id = {element.attr("id"): element for element in reversed(body.select("[id]"))}
    by_tab = {
        panel.attr("aria-labelledby"): panel for panel in body.select("[role=tabpanel][aria-labelledby]")
    }
    pairs: dict[Element, Element] = {}
    groups: dict[Element | None, list[Element]] = {}
    for tab in tabs:
        panel = next(filter(None, map(by_id.get, _panel_ids(tab))), None) or by_tab.get(tab.attr("id") or "")
        if panel:
            pairs[tab] = panel
        else:
            groups.setdefault(tab.closest("[role=tablist], ul") or _parent(tab), []).append(tab)
    for group in groups.values():
        # Where each label comes just before its panel, there is no list of them.
        after = [next((n for n in tab.next_siblings if type(n) is Element), None) for tab in group]
        panels = [panel for panel in after if panel and panel.matches(_PANELS)]
        pairs.update(zip(group, panels, strict=True) if len(panels) == len(group) else _pair_in_order(group))
    labels: dict[Element | None, Element] = {}
    lists = {tab: tab.closest("[role=tablist]") for tab in tabs}
    for tab, panel in pairs.items():
        label = _label(tab)
        if not 0 < len(label) <= _LONGEST_LABEL or tab in panel.ancestors or panel in tab.ancestors:
            continue
        if next(panel.stripped_strings, None) is None:
            continue
        if panel.tag in ("pre", "table", "ul", "ol"):
            panel.attrs.pop("hidden", None)
            panel = panel.wrap(Element("div"))
        panel.attrs["role"] = "tabpanel"
        if next(panel.stripped_strings) != label:
            line = Element("p", {"class": TAB_LABEL}, [Element("strong", children=[Text(label)])])
            panel.insert(0, line)
            labels[lists[tab]] = line
        tab.extract()
    for tab_list, line in labels.items():
        if tab_list and (left := tab_list.select("[role=tab]")):
            line.attrs[_OTHER_TABS] = ", ".join(_label(tab)[:_LONGEST_LABEL] for tab in left[:8])
            tab_list.remove("[role=tab]")


def missing_tabs_note(outline: Outline, kept: list[bool]) -> tuple[str, ...]:
    """Names the tabs beside kept ones whose panels the page does not hold."""
    labels = (
        outline.elements[index]
        for index in compress(outline.indexes, kept)
        if outline.classes[index] == TAB_LABEL
    )
    names = next(filter(None, (label.attr(_OTHER_TABS) for label in labels)), None)
    return (f"Tabs that load only when clicked were not read: {without_controls(names)}.",) if names else ()


def _label(tab: Element) -> str:
    return one_line(" ".join(tab.strings)) or one_line(tab.attr("aria-label") or "")


def _panel_ids(tab: Element) -> Iterator[str]:
    for name in ("aria-controls", "data-bs-target", "data-target", "href"):
        if target := (tab.attr(name) or "").removeprefix("#"):
            yield target


def _parent(element: Element) -> Element | None:
    return parent if isinstance(parent := element.parent, Element) else None


def _pair_in_order(tabs: list[Element]) -> Iterator[tuple[Element, Element]]:
    """Tabs that name no panel go with the nearest panels that follow them."""
    for holder in (tabs[-1], *islice(tabs[-1].ancestors, 3)):
        panels: list[Element] = []
        for part in islice((node for node in holder.next_siblings if type(node) is Element), len(tabs) + 2):
            found = [part] if part.matches(_PANELS) else outermost(part.select(_PANELS))
            if panels and not found:
                break
            panels += found
        if len(panels) == len(tabs):
            yield from zip(tabs, panels, strict=True)
        elif len(panels) == 1:
            yield from ((tab, panels[0]) for tab in tabs if tab.attr("aria-selected") == "true")
        if panels:
            return


def name_icons(body: Element) -> None:
    """Writes out an icon that is all that a table's cell says, a labelled one amid text, and a task's box."""
    for cell in body.select(_CELLS):
        if (icons := _only_icons(cell)) and (meaning := next(filter(None, map(_meaning, icons)), None)):
            cell.text = meaning
    for icon in outermost(body.select(f"{_LABELLED_ICONS}, {_TASK_BOXES}")):
        if icon.tag == "input":
            icon.replace_with(Text("[x] " if icon.checked else "[ ] "))
            continue
        is_wordless = icon.tag == "svg" or not icon.text.strip()
        if is_wordless and icon.closest("a, button, [aria-hidden=true]") is None:
            icon.replace_with(Text(f" {one_line(icon.attr('aria-label') or '')[:_LONGEST_LABEL]} "))


def _only_icons(cell: Element) -> list[Element]:
    parts = list(islice(cell.iter_elements(), 30))
    if len(parts) in (0, 30) or len(next(cell.stripped_strings, "")) > _LONGEST_LABEL:
        return []
    if not (icons := cell.select(_ICONS)) or cell.select_one("a, button, table"):
        return []
    unseen = [
        icon
        for icon in outermost(icons)
        if icon.matches("svg, .sr-only, .visually-hidden, [class*=material]")
    ]
    return icons if sum(map(length, unseen)) + len(unseen) > length(cell) or not length(cell) else []


def _meaning(icon: Element) -> str:
    if icon.tag == "input":
        return "✓" if icon.checked else ""
    stated = icon.attr("aria-label") or icon.attr("title") or icon.attr("alt")
    if label := one_line(stated or icon.text):
        # A described picture stays a picture.
        return label[:_LONGEST_LABEL] if icon.tag != "img" or len(label) <= 20 else ""
    if (beside := _parent(icon)) and length(beside):
        return ""
    names = f"{icon.attr('class')} {icon.attr('data-icon')} {(icon.attr('src') or '')[-40:]}"
    return "✓" if re.search(_YES, names) else "✗" if re.search(_NO, names) else ""


def bracket_side_notes(body: Element) -> None:
    """A note that a style sheet moves to the margin, or shows on a click, stays in its sentence in brackets."""
    for note in outermost(body.select(_SIDE_NOTES)):
        if length(note):
            for wrapper in (note, *filter(None, [note.closest(".ltx_note_outer")])):
                wrapper.attrs.clear()
            note.insert(0, Text(" ("))
            note.append(Text(")"))

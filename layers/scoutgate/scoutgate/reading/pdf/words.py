"""Characters to words, and words to lines of text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, count, groupby
from operator import attrgetter, ne
from statistics import median

from scoutgate.reading.pdf.characters import BREAK_HYPHEN, Characters, Style
from scoutgate.reading.pdf.scripts import ACCENT, REMOVED, RIGHT_TO_LEFT, attach_accents, reading_order

_WORD = re.compile(rf"(\S(?:(?<={BREAK_HYPHEN})|[^\s{BREAK_HYPHEN}]*+{BREAK_HYPHEN}?))")
_PRIVATE_OR_UNKNOWN = re.compile("[\ue000-\uf8ff\ufffd]")
# Raised text that reads well without a sign: ordinals, trade marks, and marks that are not digits.
_PLAIN_WHEN_RAISED = re.compile(r"st|nd|rd|th|er|re|ème|TM|[^\w(−-]+|[ºª]")


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    style: Style
    # Its place in the order of drawing.
    order: int
    # Whether a blank was drawn before it, and after it.
    spaced: bool
    space_follows: bool = False

    @property
    def middle(self) -> float:
        return self.baseline - self.size / 3


@dataclass(slots=True)
class _Glyph:
    left: float
    right: float
    text: str
    # The word in which PDFium put it.
    word: Word


def read_words(characters: Characters) -> list[Word]:
    """The words that lie on the page, in the order of drawing."""
    text = characters.text
    if ACCENT.search(text):
        text = attach_accents(text, *characters.all_extents[:2])
    has_right_to_left = not text.isascii() and RIGHT_TO_LEFT.search(text)
    words = _drawn_words(characters, text)
    _guess_missing_sizes(words, characters)
    if has_right_to_left:
        words = [word for line in lines_of(words) for word in _redraw(line, characters, text)]
    left, top, right, bottom = characters.page_box
    return [
        word
        for word in words
        if word.right >= left and word.left <= right and top <= word.baseline <= bottom + word.size
    ]


def _drawn_words(characters: Characters, text: str) -> list[Word]:
    """Each field is worked out for all the words at once, which keeps most loops out of Python."""
    pieces = _WORD.split(text)
    blanks, texts = pieces[::2], pieces[1::2]
    if not texts:
        return []
    ends = list(accumulate(map(len, pieces)))
    starts, lasts = ends[:-1:2], [end - 1 for end in ends[1::2]]
    objects = characters.drawn_by(starts)
    baselines, styles = characters.settings(starts, objects)
    words = list(
        map(
            Word,
            texts,
            characters.extents(starts).lefts,
            characters.extents(lasts).rights,
            baselines,
            map(attrgetter("size"), styles),
            styles,
            starts,
            [blank[-1:] == " " for blank in blanks],
            [blank[:1] == " " for blank in blanks[1:]],
        )
    )
    for place in compress(count(), map(attrgetter("turned"), styles)):
        extents = characters.extents((starts[place], lasts[place]))
        words[place].left, words[place].right = min(extents.lefts), max(extents.rights)
    # Only an object's last word can go on in another object.
    places = list(compress(count(), map(ne, objects, [*objects[1:], None])))[::-1]
    for place, last_object in zip(
        places, characters.drawn_by([lasts[place] for place in places]), strict=True
    ):
        if last_object != objects[place] and _is_mixed(words[place], characters):
            words[place : place + 1] = _split_word(characters, text, starts[place], lasts[place] + 1)
    return words


def without_unmapped(words: list[Word], characters: Characters) -> list[Word]:
    """The words less those in fonts that have no Unicode map, if those are many and spell nothing."""
    if not (characters.has_unmapped_font or _PRIVATE_OR_UNKNOWN.search(characters.text)):
        return words
    doubtful = [
        word
        for word in words
        if word.style.unmapped or "\ue000" <= word.text[-1] <= "\uf8ff" or "\ufffd" in word.text
    ]
    text = "".join(word.text for word in doubtful)
    share = len(text) / max(sum(len(word.text) for word in words), 1) if text else 0
    if share < 0.2 or (len(text) < 40 and share < 0.9):
        return words
    # Old TeX fonts have no map, but number their glyphs as ASCII does.
    letters, digits = len(re.findall("[A-Za-z]", text)), len(re.findall(r"[\d.]", text))
    vowels, controls = len(re.findall("(?i)[aeiouy]", text)), len(re.findall("[\x00-\x08\x10-\x1f]", text))
    if controls < len(text) / 20 and letters + digits > len(text) * 0.7 and vowels >= letters * 0.28:
        return words
    dropped = {word.order for word in doubtful}
    return [word for word in words if word.order not in dropped]


def lines_of(words: Iterable[Word]) -> Iterator[list[Word]]:
    """Runs of words that were drawn one after another on one line."""
    line: list[Word] = []
    main = None
    for word in words:
        if (
            main is not None
            and word.baseline != main.baseline
            and not (
                main.style.turned == word.style.turned
                and (
                    word.style.turned or abs(word.baseline - main.baseline) < 0.6 * max(word.size, main.size)
                )
            )
        ):
            yield line
            line, main = [], None
        line.append(word)
        if main is None or word.size > main.size:
            main = word
    if line:
        yield line


def rows_of(words: list[Word]) -> list[list[Word]]:
    """The words as lines from the top down, whatever the order of drawing."""
    if len(words) == 1:
        return [words.copy()]
    level = sorted([word for word in words if not word.style.turned], key=attrgetter("baseline"))
    rows = [sorted(row, key=attrgetter("left")) for row in lines_of(level)]
    if len(level) < len(words):
        rows.append(sorted([word for word in words if word.style.turned], key=attrgetter("order")))
    return rows


def join_words(words: Sequence[Word]) -> str:
    """One line's text. Raised text is written after a caret, so that 10^6 does not become 106."""
    parts = [words[0].text]
    base = previous = words[0]
    raised_from = 0
    if len(words) > 1 and _is_raised(base, words[1]) and len(base.text) <= 3:
        # A footnote opens with its mark.
        parts, base = [_as_raised(base.text, "") + " " * (not _is_apart(base, words[1]))], words[1]
    for word in words[1:]:
        gap = " " if _is_apart(previous, word) else ""
        if word.size < base.size and _is_raised(word, base) and word.left - previous.right < base.size / 2:
            raised_from = raised_from or len(parts)
        else:
            if raised_from:
                parts[raised_from:] = [_as_raised("".join(parts[raised_from:]), gap or word.text)]
                raised_from = 0
            if word.baseline - base.baseline > base.size / 10 and word.size < base.size * 0.9:
                gap = gap or "_" * (
                    previous is base and previous.text[-1].isdigit() and word.text[0].isdigit()
                )
            else:
                base = word
        parts.append(gap + word.text)
        previous = word
    if raised_from:
        parts[raised_from:] = [_as_raised("".join(parts[raised_from:]), "")]
    text = "".join(parts)
    return reading_order(text) if not text.isascii() and RIGHT_TO_LEFT.search(text) else text


def _is_apart(previous: Word, word: Word) -> bool:
    if word.spaced:
        # PDFium adds a blank at some changes of font.
        return word.left - previous.right > word.size / 20 or word.text[0] not in ".,;:)" or word.style.turned
    gap = word.left - previous.right
    return gap > word.size / 6 or gap < -2 * word.size or word.style.turned


def _is_raised(word: Word, base: Word) -> bool:
    return (
        word.size < base.size * 0.9
        and base.baseline - word.baseline > base.size / 6
        and not word.style.turned
    )


def _as_raised(text: str, following: str) -> str:
    mark = text.strip()
    if _PLAIN_WHEN_RAISED.fullmatch(mark) or (mark.isupper() and following.isupper()):
        return text
    is_clear = re.fullmatch(r"[-−]?\w+|\(.*\)|\[.*\]|\d+\)", mark) and not following[:1].isalnum()
    return f"^{mark}" if is_clear else f"^({mark})"


def _is_mixed(word: Word, characters: Characters) -> bool:
    """Whether a word's characters stand at different heights, or far apart."""
    length = len(word.text)
    if not word.size or word.style.turned or RIGHT_TO_LEFT.search(word.text):
        return False
    feet = characters.extents(range(word.order, word.order + length)).feet
    return (
        max(feet) - min(feet) > word.size / 6 or not 0 < word.right - word.left <= length * word.size * 1.05
    )


def _split_word(characters: Characters, text: str, start: int, end: int) -> Iterator[Word]:
    """Parts characters that have no blank between them, but differ in height or lie far apart."""
    word = None
    indexes = range(start, end)
    lefts, rights, _, _ = characters.extents(indexes)
    settings = characters.settings(indexes, characters.drawn_by(indexes))
    for index, left, right, baseline, style in zip(indexes, lefts, rights, *settings, strict=True):
        if word is not None and text[index] == REMOVED:
            word.text += REMOVED
        elif (
            word is not None
            and abs(baseline - word.baseline) < word.size / 10
            and -word.size * 2 < left - word.right < word.size
        ):
            word.text += text[index]
            word.right = max(word.right, right)
        elif word is not None and word.text == REMOVED:
            word.text, word.baseline = REMOVED + text[index], baseline
        else:
            if word is not None:
                yield word
            word = Word(text[index], left, right, baseline, style.size, style, index, text[index - 1] == " ")
    if word is not None:
        word.space_follows = text[end : end + 1] == " "
        yield word


def _guess_missing_sizes(words: list[Word], characters: Characters) -> None:
    if unsized := [word for word in words if not word.size]:
        tallest = (
            max(map(characters.height, range(word.order, word.order + len(word.text)))) for word in unsized
        )
        known = [word.size for word in words if word.size]
        size = median(known) if len(known) > len(unsized) else max(round(1.3 * median(tallest)), 1)
        for word in unsized:
            word.size = size


def _redraw(line: list[Word], characters: Characters, text: str) -> list[Word]:
    """A line with right-to-left text as words from left to right, going by position alone.

    PDFium puts such a line in an order that depends on the program that wrote it.
    """
    if line[0].style.turned or not any(RIGHT_TO_LEFT.search(word.text) for word in line):
        return line
    lefts, rights, _, _ = characters.all_extents
    main = max(line, key=lambda word: len(word.text))
    indexes = {index: word for word in line for index in range(word.order, word.order + len(word.text))}
    marks = {index for index in indexes if unicodedata.combining(text[index])}
    glyphs: list[_Glyph] = []
    # The letters of a ligature share one box, and PDFium gives them from left to right.
    for (left, right), group in groupby(
        (i for i in indexes if i not in marks), lambda i: (lefts[i], rights[i])
    ):
        members = list(group)
        letters = "".join(text[index] for index in members)
        glyphs.append(_Glyph(left, right, letters, indexes[members[0]]))
    glyphs.sort(key=lambda glyph: glyph.left + glyph.right)
    for index in sorted(marks) if glyphs else ():
        middle = (lefts[index] + rights[index]) / 2
        base = min(glyphs, key=lambda glyph: abs((glyph.left + glyph.right) / 2 - middle))
        base.text = text[index] + base.text
        if (
            not base.left < middle < base.right
            and min(base.right, rights[index]) - max(base.left, lefts[index]) < 0.1
        ):
            # PDFium has shared out one glyph's box between the letter and its mark.
            base.left, base.right = min(base.left, lefts[index]), max(base.right, rights[index])
    words: list[Word] = []
    for last, glyph in zip([None, *glyphs], glyphs, strict=False):
        if last and glyph.left - words[-1].right < main.size * (
            0.3 if glyph.word is last.word and glyph.text.isalpha() else 0.17
        ):
            words[-1].text += glyph.text
            words[-1].right = max(words[-1].right, glyph.right)
        else:
            words.append(
                Word(
                    glyph.text,
                    glyph.left,
                    glyph.right,
                    main.baseline,
                    main.size,
                    main.style,
                    line[0].order + len(words),
                    True,
                )
            )
    return words

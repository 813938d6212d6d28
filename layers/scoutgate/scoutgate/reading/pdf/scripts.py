"""Repairs for writing that a PDF stores as it is drawn: loose accents, and right-to-left text."""

import re
import unicodedata
from collections.abc import Sequence

_RTL = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_RTL}]")
# Stands where a character was removed, so that the others keep their indexes. It is dropped at the end.
REMOVED = "\u2060"

_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_LETTER = rf"[^\W\d_{_RTL}]"
_NUMBER = r"\d+(?:[.,:/٫٬-]\d+)*%?"
# These are slow to compile, so that is left until a page needs them.
_LEFT_TO_RIGHT_RUN = rf"(?:{_NUMBER})?{_LETTER}(?:[^{_RTL}]*[^\W_{_RTL}])?|{_NUMBER}"
_RIGHT_TO_LEFT_RUN = rf"[{_RTL}](?:(?:[{_RTL}]|[\W\d])*[{_RTL}])?"
_PRESENTATION_FORMS = "[\ufb1d-\ufdff\ufe70-\ufefc]+"
_BRACKETS = {bracket: pair for pair in ("()", "[]", "«»") for bracket in pair}


def attach_accents(text: str, lefts: Sequence[float], rights: Sequence[float]) -> str:
    """Put each accent on the letter that it is drawn over, as TeX draws the two apart. Indexes are kept."""
    characters = list(text)
    for at in (found.start() for found in ACCENT.finditer(text)):
        middle = (lefts[at] + rights[at]) / 2
        for other in (at + 1, at - 1, at + 2, at - 2, at + 3, at - 3):
            if not (0 <= other < len(text) and lefts[other] < middle < rights[other]):
                continue
            letter = unicodedata.normalize("NFC", characters[other].replace("ı", "i") + _ACCENTS[text[at]])
            between = range(min(at, other) + 1, max(at, other))
            if len(letter) == 1 and letter.isalpha() and all(text[index].isspace() for index in between):
                characters[other], characters[at] = letter, REMOVED
                break
    return "".join(characters)


def is_right_to_left(text: str) -> bool:
    letters = [] if text.isascii() else RIGHT_TO_LEFT.findall(text)
    return bool(letters) and 2 * len(letters) > len(re.findall(_LETTER, text))


def reading_order(drawn: str) -> str:
    """A line that is given from left to right, in the order in which it is read."""
    text = _read_leftwards(drawn) if is_right_to_left(drawn) else re.sub(_RIGHT_TO_LEFT_RUN, _read_run, drawn)
    return re.sub(_PRESENTATION_FORMS, lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _read_run(run: re.Match[str]) -> str:
    return _read_leftwards(run[0])


def _read_leftwards(drawn: str) -> str:
    text = re.sub(_LEFT_TO_RIGHT_RUN, lambda run: run[0][::-1], drawn)[::-1]

    def face(found: re.Match[str]) -> str:
        # Some writers store a mirrored bracket and some do not. One that follows a blank opens.
        before, after = text[: found.start()][-1:], text[found.end() :][:1]
        if not before.strip() and after.strip():
            return _BRACKETS[found[0]][0]
        return _BRACKETS[found[0]][1] if before.strip() and not after.isalnum() and after != ")" else found[0]

    return re.sub(r"[()\[\]«»]", face, text)

"""The part of a page's text that fits a reply."""

import hashlib
from dataclasses import dataclass

from scoutgate.model import limits
from scoutgate.model.errors import InvalidInput


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    # Where the next part starts, while text remains.
    next_offset: int | None


def check_offset(text: str, offset: int) -> None:
    if offset > len(text):
        raise InvalidInput(f"offset is past the end of the text, which has {len(text)} characters.")


def part_of(text: str, offset: int, max_characters: int) -> Part:
    """Parts taken at each `next_offset` join to the whole text. 0 characters is as many as fit."""
    check_offset(text, offset)
    most = min(max_characters or limits.REPLY_TEXT_BYTES, limits.REPLY_TEXT_BYTES)
    part = limits.fit_reply(text[offset : offset + most])
    end = offset + len(part)
    return Part(part, end if end < len(text) else None)


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

"""Search operators in a query, such as `site:`. The gateway reads them, since most vendors do not."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from scoutgate.model.dates import parse_day
from scoutgate.model.domains import EVERY_SITE, DomainFilter, normalize_entry
from scoutgate.model.errors import InvalidInput
from scoutgate.model.search import Query
from scoutgate.model.urls import Link

# A quoted phrase is matched too, so that an operator inside it stays text.
_OPERATOR = re.compile(
    r"""(?<![^\s(])(?P<minus>-|NOT\ )?(?P<name>(?i:site|after|before|filetype|ext|intitle|inurl)):
        (?:"(?P<phrase>[^"]+)"|(?P<word>[^\s"()]+))
      | "[^"]*"
    """,
    re.VERBOSE,
)
# Marks where an operator was. No query holds a control character.
_GAP = "\0"
_GAPS = re.compile(r"\0(?: ?(?:OR|AND|\|)? ?\0)*+")
_EMPTY_GROUP = re.compile(r"\( ?\0 ?\)")
_LOOSE_JOINER = re.compile(r"^\0 (?:OR|AND|\|) |(?: (?:OR|AND|\|) \0$)| AND \0")


class Condition(NamedTuple):
    """`filetype:`, `intitle:` or `inurl:`."""

    name: str
    value: str
    wanted: bool

    def is_met(self, link: Link, title: str) -> bool:
        if self.name == "intitle":
            return self.value in title.casefold()
        if self.name == "inurl":
            return self.value in unquote(link.url).casefold()
        # Some sites name the type in a folder, as arxiv.org/pdf/ does.
        return link.path.lower().endswith(f".{self.value}") or f"/{self.value}/" in link.path.lower()


class Operators(NamedTuple):
    # The query less its sites and dates, for a vendor that reads the other operators itself.
    text: str
    # The query with no operator at all. What a condition asks for stays as a plain word.
    words: str
    sites: DomainFilter = EVERY_SITE
    start_date: date | None = None
    end_date: date | None = None
    conditions: tuple[Condition, ...] = ()
    # Conditions of one name are alternatives: `intitle:a OR intitle:b`.
    has_alternatives: bool = False

    def allow(self, link: Link, title: str) -> bool:
        """Whether a result meets the conditions."""
        met: dict[str, list[bool]] = {}
        for condition in self.conditions:
            if condition.wanted:
                met.setdefault(condition.name, []).append(condition.is_met(link, title))
            elif condition.is_met(link, title):
                return False
        return all(
            any(each) if self.has_alternatives or name == "filetype" else all(each)
            for name, each in met.items()
        )


def operators_of(query: Query) -> Operators:
    """X has a syntax of its own, so its queries are left alone."""
    if ":" not in query.text or query.search_type == "x":
        return Operators(query.text, query.text)
    return _parse(query.text)


def with_operators(query: Query) -> Query:
    """The query with its sites and dates added to its filters. Raises InvalidInput."""
    operators = operators_of(query)
    if operators.words == query.text:
        return query
    if not operators.words and operators.sites.include is None:
        raise InvalidInput("query holds only operators. Add words to search for, or a site: to list.")
    return replace(
        query,
        domains=operators.sites.narrow(query.domains),
        start_date=max(filter(None, (query.start_date, operators.start_date)), default=None),
        end_date=min(filter(None, (query.end_date, operators.end_date)), default=None),
    )


def _day(text: str) -> date:
    """As on Google, a year or a month stands for its first day."""
    if match := re.fullmatch(r"(\d{4})(?:[-/](\d\d?))?", text):
        return date(int(match[1]), int(match[2] or 1), 1)
    return parse_day(text)


def _closed_up(text: str) -> str:
    """Removes the gaps, with the brackets and the ORs that held only operators."""
    text = _GAPS.sub(_GAP, _EMPTY_GROUP.sub(_GAP, _GAPS.sub(_GAP, text)))
    return " ".join(_LOOSE_JOINER.sub(" ", text).replace(_GAP, " ").split())


@lru_cache(maxsize=64)
def _parse(query: str) -> Operators:
    sites: list[str] = []
    starts: list[date] = []
    ends: list[date] = []
    conditions: list[Condition] = []

    def take_filter(match: re.Match[str]) -> str:
        """A value that cannot be read makes no operator, as in "what does site:foo do"."""
        name, value = (match["name"] or "").lower(), (match["phrase"] or match["word"] or "").rstrip(",;.?!")
        with suppress(ValueError, OverflowError):
            if name == "site" and not value.startswith("-"):
                sites.append("-" * bool(match["minus"]) + normalize_entry(value))
            elif name == "after" and not match["minus"]:
                starts.append(_day(value))
            elif name == "before" and not match["minus"]:
                ends.append(_day(value) - timedelta(days=1))
            else:
                return match[0]
            return _GAP
        return match[0]

    def take_condition(match: re.Match[str]) -> str:
        name, value = (match["name"] or "").lower(), match["phrase"] or match["word"]
        if name in ("filetype", "ext"):
            name, value = "filetype", value.strip(".,;?!")
        elif name not in ("intitle", "inurl"):
            return match[0]
        conditions.append(Condition(name, value.casefold(), wanted=not match["minus"]))
        return _GAP if match["minus"] else value

    text = _closed_up(_OPERATOR.sub(take_filter, query))
    words = _closed_up(_OPERATOR.sub(take_condition, text))
    start, end = max(starts, default=None), min(ends, default=None)
    return Operators(text, words, DomainFilter.of(sites), start, end, tuple(conditions), " OR " in text)

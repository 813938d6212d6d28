"""Estimate, for each passage, the chance that it answers a query."""

import math
import re
from collections.abc import Sequence

from scoutgate.reading.excerpts import vocabulary
from scoutgate.reading.excerpts.comparison import PageComparison
from scoutgate.reading.excerpts.corpus import Corpus
from scoutgate.reading.excerpts.layout import Layout
from scoutgate.reading.excerpts.matching import WordMatcher
from scoutgate.reading.excerpts.query import ParsedQuery
from scoutgate.reading.excerpts.weights import ACROSS_PAGES, ONE_PAGE, Evidence, Sign

# The fit backs one passage, but pages repeat each other, so the runners-up hold the answer more often than it says.
_SHARPNESS_ACROSS_PAGES = 0.8
_LEADERS = 50
_MOST_OPENING_SHARE = 0.55
# A term in more than this share of the passages names the page's subject.
_SUBJECT_SHARE = 0.15


class Scorer:
    """A log-linear model: each sign that a passage shows adds its weight to the passage's log-odds."""

    def __init__(self, corpus: Corpus, layout: Layout, entries: Sequence[range]) -> None:
        self._layout, self._has_entries = layout, bool(entries)
        self._matcher = WordMatcher(layout)
        self.comparison = PageComparison(corpus, layout) if len(layout.pages) > 1 else None
        self._weights = ACROSS_PAGES if self.comparison else ONE_PAGE
        self.form = list(_form_evidence(corpus, layout, entries))
        if self.comparison:
            self.form += self.comparison.form_evidence()
        self.prior = self._add([0.0] * len(layout.passages), self.form)

    def chances(self, query: ParsedQuery) -> list[float]:
        """For each passage. They add up to 1."""
        layout, scores = self._layout, self.log_odds(query)[0]
        best = max(scores)
        sharpness = _SHARPNESS_ACROSS_PAGES if self.comparison else 1.0
        odds = [math.exp((score - best) * sharpness) for score in scores]
        # Across pages the opening is a sign like the others, and a definition outranks it.
        is_mixed = not (self.comparison or self._has_entries)
        share = _opening_share(layout, query, scores.index(best)) if is_mixed else 0.0
        scale = (1 - share) / sum(odds)
        return [odd * scale + lead * share for odd, lead in zip(odds, layout.opening, strict=True)]

    def log_odds(self, query: ParsedQuery) -> tuple[list[float], list[Sign]]:
        """And the signs behind them, other than those of `form`."""
        first = list(self._matcher.evidence(query))
        if self.comparison:
            first += self.comparison.page_evidence(query)
        scores = self._add(self.prior, first)
        leaders = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:_LEADERS]
        second = list(_answer_evidence(self._layout, query, leaders))
        if self.comparison:
            second += self.comparison.agreement_evidence(query, {n: scores[n] for n in leaders})
        return self._add(scores, second), first + second

    def _add(self, before: list[float], signs: list[Sign]) -> list[float]:
        scores = before.copy()
        for name, strength, numbers in signs:
            weight = self._weights[name]
            if isinstance(strength, list):
                for number, own in zip(numbers, strength, strict=True):
                    scores[number] += weight * own
            else:
                gain = weight * strength
                for number in numbers:
                    scores[number] += gain
        return scores


def _form_evidence(corpus: Corpus, layout: Layout, entries: Sequence[range]) -> Evidence:
    """The signs that need no query."""
    passages = layout.passages
    yield "label", 1.0, layout.sections
    yield "back_matter", 1.0, layout.back_matter
    yield "opens_block", 1.0, [n for n, (start, _, _, block) in enumerate(passages) if start == block]
    yield from (("in_entry", 1.0, entry) for entry in entries)
    yield from ((kind, 1.0, (number,)) for number, (_, _, kind, _) in enumerate(passages) if kind != "prose")
    # The share of a passage that folding dropped is mostly link targets.
    hidden = {
        number: 1 - len(folded) / len(text)
        for number, (text, folded) in enumerate(zip(layout.texts, layout.index.texts, strict=True))
        if len(folded) < len(text)
    }
    yield "links", list(hidden.values()), hidden
    for source, (offset, _), numbers in zip(corpus.sources, corpus.spans, layout.pages, strict=True):
        depths = [math.log1p((passages[number].start - offset) / 1000) for number in numbers]
        yield "depth_if_dated" if source.published and len(layout.pages) > 1 else "depth", depths, numbers


def _answer_evidence(layout: Layout, query: ParsedQuery, leaders: list[int]) -> Evidence:
    """The costlier signs, looked for only in the leading passages."""
    for shape in query.answer_shapes:
        search = re.compile(shape).search
        yield "shape", 1 / len(query.answer_shapes), [n for n in leaders if search(layout.texts[n])]
    copula = re.compile(vocabulary.COPULA).match
    for number in set(leaders).intersection(*map(layout.index.holding, query.terms)):
        words = layout.index.texts[number]
        last = max(map(words.find, query.terms))
        if last < 50 and copula(words, last + 1):
            yield "defines", 1.0, (number,)


def _opening_share(layout: Layout, query: ParsedQuery, best: int) -> float:
    """Real queries mostly name the page's subject, and then the opening is the likeliest answer."""
    subject = layout.index.texts[layout.titles[0] or 0] + layout.index.texts[layout.first_prose[0]]
    common = max(3, _SUBJECT_SHARE * len(layout.texts))
    specific = [
        term for term in query.terms if term not in subject and len(layout.index.holding(term)) <= common
    ]
    # Never quite zero, since a page may put its subject in other words than the query does.
    named = 0.25 + len(query.terms) - len(specific)
    matched = sum(term in layout.index.texts[best] for term in specific)
    generality = math.pow(named / (named + len(specific)), 1.5)
    return _MOST_OPENING_SHARE * generality * named / (named + matched**3)

"""From pages and queries to scored passages."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from scoutgate.reading.excerpts.corpus import Corpus
from scoutgate.reading.excerpts.definitions import Entry, find_entries
from scoutgate.reading.excerpts.layout import Layout
from scoutgate.reading.excerpts.passages import split_passages
from scoutgate.reading.excerpts.query import Queries
from scoutgate.reading.excerpts.request import Source
from scoutgate.reading.excerpts.scoring import Scorer
from scoutgate.reading.excerpts.shortlist import shortlist

# A page matches a query if it has more than this share of its terms.
_LEAST_SHARE_OF_TERMS = 0.34


class Candidates:
    def __init__(self, sources: Sequence[Source], asked: Sequence[str], max_chars: int, longest: int) -> None:
        """No source may be blank. A code block or a row is split if it is longer than `longest`."""
        self.corpus = corpus = Corpus(sources)
        entries = find_entries(corpus, asked)
        queries = Queries(asked)
        regions = shortlist(corpus, queries, entries, max_chars)
        by_page = [
            split_passages(corpus.text, *each, longest) for each in zip(corpus.spans, regions, strict=True)
        ]
        self.layout = Layout(corpus.text, by_page)
        index = self.layout.index
        self.entries = [numbers for entry in entries if (numbers := self._passages_of(entry))]
        # Those that have a word in the pages.
        self.queries = [
            query for query in queries.parse(index) if any(query.holders(term, index) for term in query.terms)
        ]

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.corpus, self.layout, self.entries)

    @cached_property
    def chances(self) -> list[list[float]]:
        """For each query, each passage's chance of being its answer."""
        return [self.scorer.chances(query) for query in self.queries]

    @cached_property
    def matches(self) -> list[bool]:
        """For each page, whether it has enough of any query's words."""
        pages = {self.layout.page_of[entry.start] for entry in self.entries}
        index = self.layout.index
        by_query = [{term: query.holders(term, index) for term in query.terms} for query in self.queries]
        return [
            page in pages or any(self._matches(page, holders) for holders in by_query)
            for page in range(len(self.layout.pages))
        ]

    def _matches(self, page: int, holders: dict[str, list[int]]) -> bool:
        """`holders` has the passages that hold each term of one query."""
        passages, numbers = self.layout.passages, self.layout.pages[page]
        title = self.corpus.titles.texts[page]
        untitled = [found for term, found in holders.items() if term not in title]
        in_text = [
            found[bisect_left(found, numbers.start) : bisect_left(found, numbers.stop)] for found in untitled
        ]
        in_title = len(holders) - len(in_text)
        if in_title + sum(map(bool, in_text)) <= _LEAST_SHARE_OF_TERMS * len(holders):
            return False
        # A long page has most words somewhere, so two must also meet, in a paragraph or with the title.
        if in_title or len(holders) <= 2:
            return True
        blocks = [block for found in in_text for block in {passages[number].block for number in found}]
        return len(set(blocks)) < len(blocks)

    def _passages_of(self, entry: Entry) -> range:
        (start, end), passages = entry.span, self.layout.passages
        inside = [
            n for n in self.layout.pages[entry.page] if start < passages[n].end and passages[n].start < end
        ]
        return range(inside[0], inside[-1] + 1) if inside else range(0)

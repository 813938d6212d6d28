"""How much a passage adds to those that were taken."""

from scoutgate.reading.excerpts.candidates import Candidates
from scoutgate.reading.excerpts.query import common_words

# What a passage is still worth if it brings no new name or number, and if it brings no new word. Set by hand.
_WITHOUT_NEW_NAME = 0.3
_WITHOUT_NEW_WORD = 0.1


class Repeats:
    def __init__(self, candidates: Candidates) -> None:
        self._words_of = candidates.layout.index.words
        self._comparison = candidates.scorer.comparison
        self._said: list[set[str]] = []
        self._asked = common_words().union(*(query.text.split() for query in candidates.queries))
        self._all_said = set(self._asked)

    def note(self, number: int) -> None:
        self._said.append(self._words_of(number))
        self._all_said |= self._said[-1]

    def novelty(self, number: int) -> float:
        """From 0, for a passage whose every word is in one that was taken, to 1."""
        words = self._words_of(number)
        # Within one page, like sentences are mostly about unlike things, such as two options.
        if not self._comparison:
            return float(words not in self._said)
        if not (new := words - self._all_said):
            return 0.0 if any(map(words.issubset, self._said)) else _WITHOUT_NEW_WORD * _WITHOUT_NEW_NAME
        share = len(new) / (len(words) - len(words & self._asked))
        return share * _WITHOUT_NEW_NAME if new.isdisjoint(self._comparison.names(number)) else share

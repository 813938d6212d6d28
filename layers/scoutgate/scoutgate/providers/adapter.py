"""An adapter: an immutable description of a service, with pure functions that build and parse."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, ClassVar, Literal, NamedTuple

from scoutgate.model.outcomes import Failure
from scoutgate.model.pages import Format, Page
from scoutgate.model.records import Credentials
from scoutgate.model.search import Found, SearchType, TimeRange
from scoutgate.providers.abilities import Dates, Domains, LocaleMapper, PageText, Paging
from scoutgate.providers.wire import Reply, Request

Service = Literal["search", "chat", "fetch"]
# For the slower, more thorough mode of a search API.
THOROUGH_PATIENCE = 10.0
# A vendor that reads each result's page has been recorded at 13 s.
PAGE_TEXT_PATIENCE = 20.0
# Recorded answers of chat models take from 2 to 46 s.
MODEL_PATIENCE = 60.0


@dataclass(slots=True, kw_only=True)
class Ask:
    """The parameters of one search call, in the vendor's terms and within its limits.

    A field is set only if the adapter declared the ability, so `build` copies fields and checks nothing.
    """

    query: str
    count: int
    search_type: SearchType
    country: str | None = None
    language: str | None = None
    # Never set together with a date.
    time_range: TimeRange | None = None
    start_date: date | None = None
    end_date: date | None = None
    # Both count from 0: `page` for paged vendors, `start` for Paging.INDEX.
    page: int = 0
    start: int = 0
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    page_text: bool = False
    objective: str | None = None
    # The chat model; empty for a search API.
    model: str = ""
    # The connection's options over the adapter's defaults, then those that the caller may set.
    options: Mapping[str, Any]
    seconds_left: float


@dataclass(slots=True, kw_only=True)
class PageAsk:
    url: str
    # One of the reader's own formats.
    format: Format
    # The caller wants no cached copy.
    fresh: bool
    options: Mapping[str, Any]
    seconds_left: float


class Estimate(NamedTuple):
    """What one call is expected to cost and to take."""

    # Charged when the reply names no cost, or never comes.
    usd: float
    # Reserved from a key's budget until the cost is known.
    most_usd: float
    # The seconds of silence that are still normal.
    patience: float


def _by_status(_reply: Reply) -> Failure | None:
    return None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Adapter:
    service: ClassVar[Service]
    # How long a `fallback` chain waits in silence before it starts the next member too.
    patience: ClassVar[float]

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    # Adapters of one vendor share its connections. Empty means the id.
    vendor: str = ""
    # The default origin; None where the operator must give one.
    origin: str | None
    key: Literal["required", "optional", "none"] = "required"
    # Part of the gateway itself: it needs no connection, and has no health.
    built_in: bool = False
    # Takes part in `auto`.
    in_auto: bool = True
    # Serves with no connection while the keyless defaults are on.
    keyless_default: bool = False
    # The environment variables that usually hold this vendor's key.
    key_variables: tuple[str, ...] = ()
    # The price of a usual call with default options.
    price_usd: float = 0.0
    # Functions of the Ask or PageAsk, where what is asked changes the usual price, the highest likely
    # price, or the patience. `estimate` reads them.
    price_for: Callable[[Any], float] | None = None
    most_price_for: Callable[[Any], float] | None = None
    patience_for: Callable[[Any], float | None] | None = None
    # Fields that are sent unless a connection's options say otherwise. What `build` sets wins over both.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # Options that a connection must have.
    required_options: tuple[str, ...] = ()
    # Options that `build` reads itself, so they are not sent as fields.
    own_options: tuple[str, ...] = ()
    # Options that a caller may set in `provider_options`.
    caller_options: tuple[str, ...] = ()
    # Further options of this service, which are not sent to the vendor's other services.
    service_options: tuple[str, ...] = ()
    # Called with every reply, a 200 too. If it returns None, `Reply.usual_failure` decides by the status.
    classify: Callable[[Reply], Failure | None] = _by_status
    # Whether the vendor's terms allow caching its results.
    allows_caching: bool = True
    # Whether they allow merging its results with others, and reading the pages that they link.
    allows_reuse: bool = True
    # For the docs: where to get a key and what to set; what to know before adding it; the API reference.
    setup: str = ""
    caution: str | None = None
    reference: str = ""
    # The official SDK that a test compares this adapter with, if there is one.
    checked_with_sdk: str | None = None
    # Which real replies, recorded by others, have been replayed through it with benchmarks/replay.py.
    checked_with_recordings: Literal["results", "results and errors", "errors"] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "vendor", self.vendor or self.id)

    @property
    def kind(self) -> Literal["search", "fetch"]:
        """Its service as callers see it, to whom a chat model is one more way to search."""
        return "fetch" if self.service == "fetch" else "search"

    def __repr__(self) -> str:
        return f"<{self.service} adapter {self.id}>"

    def estimate(self, ask: Ask | PageAsk) -> Estimate:
        usd = self.price_for(ask) if self.price_for else self.price_usd
        most_usd = max(usd, self.most_price_for(ask)) if self.most_price_for else usd
        patience = self.patience_for and self.patience_for(ask)
        return Estimate(usd, most_usd, max(self.patience, patience or 0))

    def knows(self, option: str) -> bool:
        named = (self.own_options, self.required_options, self.caller_options, self.service_options)
        return option in self.defaults or any(option in names for names in named)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Searcher(Adapter):
    service: ClassVar[Service] = "search"
    patience: ClassVar[float] = 4.0

    build: Callable[[Ask, Credentials], Request]
    # Raises Failure for an error that only reading the results shows.
    parse: Callable[[Reply, Ask], Found]
    max_results: int
    # The price grows with the count, so the gateway asks for no spare results to filter.
    priced_by_result: bool = False
    search_types: tuple[SearchType, ...] = ("web",)
    query_chars: int | None = None
    query_words: int | None = None
    country: LocaleMapper | None = None
    language: LocaleMapper | None = None
    time_ranges: frozenset[TimeRange] = frozenset()
    dates: Dates = Dates.NONE
    domains: Domains = field(default_factory=Domains)
    paging: Paging = Paging.NONE
    # How many pages the vendor serves.
    pages: int = 10
    # The length of a Paging.FIXED page, where that is less than `max_results`.
    page_size: int | None = None
    page_text: PageText = PageText.NEVER
    # Gives a copy with other abilities, where those depend on the search type or the options.
    variant: Callable[["Searcher", SearchType, Mapping[str, Any]], "Searcher"] | None = None

    def estimate(self, ask: Ask | PageAsk) -> Estimate:
        estimate = super().estimate(ask)
        if isinstance(ask, Ask) and ask.page_text and self.page_text is PageText.ON_REQUEST:
            return estimate._replace(patience=max(estimate.patience, PAGE_TEXT_PATIENCE))
        return estimate


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ChatSearcher(Searcher):
    service: ClassVar[Service] = "chat"
    patience: ClassVar[float] = MODEL_PATIENCE

    # Few chat models are quick and cheap enough.
    in_auto: bool = False
    # None where the connection's `model` option must name one.
    default_model: str | None
    max_results: int = 100


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Reader(Adapter):
    service: ClassVar[Service] = "fetch"
    patience: ClassVar[float] = 6.0

    # Always includes Markdown, from which the gateway derives text.
    formats: tuple[Format, ...] = ("markdown",)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class HostedReader(Reader):
    build: Callable[[PageAsk, Credentials], Request]
    # Raises Failure with PAGE_ERROR or BLOCKED where the vendor says that the page failed.
    parse: Callable[[Reply, PageAsk], Page]

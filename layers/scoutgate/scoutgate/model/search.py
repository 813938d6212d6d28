"""A search request and its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, NamedTuple

from scoutgate.model.domains import EVERY_SITE, DomainFilter
from scoutgate.model.pages import Format

SearchType = Literal["web", "news", "x"]
TimeRange = Literal["hour", "day", "week", "month", "year"]


class Content(NamedTuple):
    """A request for each result's page text."""

    format: Format = "markdown"
    max_characters: int | None = None
    # Take the text only where the vendor sends it at no further cost, and warn of nothing.
    if_free: bool = False


@dataclass(frozen=True, slots=True)
class Query:
    """A search as every dialect states it, already normalized."""

    text: str
    max_results: int = 5
    search_type: SearchType = "web"
    country: str | None = None  # ISO 3166-1 alpha-2
    language: str | None = None  # BCP 47
    time_range: TimeRange | None = None
    start_date: date | None = None
    end_date: date | None = None
    offset: int = 0
    domains: DomainFilter = EVERY_SITE
    content: Content | None = None
    # What the search is for, for the vendors that take it beside the query.
    objective: str | None = None
    # By provider id: options that a client of that vendor's dialect set. They outrank the connection's.
    vendor_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Choice:
    """The provider, combo or model that the caller named, as typed."""

    model: str | None = None
    provider: str | None = None
    # After a named provider, go on through the canonical order, as the chat routes do.
    fall_back: bool = False
    # From `provider_options`.
    chat_model: str | None = None
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Hit:
    """One result. An adapter fills it as the vendor wrote it; the shared cleaning step does the rest."""

    url: str | None
    title: str | None = None
    snippet: str | None = None
    # Page text or long passages of it, as Markdown. It gives the snippet where there is none.
    content: str | None = None
    published_at: str | None = None
    score: float | None = None
    author: str | None = None
    language: str | None = None
    favicon_url: str | None = None
    image_url: str | None = None
    # The page's domain, where `url` is a vendor's redirect. The page may be on any subdomain of it.
    site: str | None = None
    # Set by the gateway: every provider that found this page, best rank first.
    providers: tuple[str, ...] = ()


@dataclass(slots=True)
class Answer:
    """What a chat model wrote from its sources."""

    text: str
    model: str
    tokens: int = 0
    searches: int = 1
    # Markup that the vendor's terms require to be shown with the answer. Untrusted.
    attribution_html: str | None = None
    # Every URL that the model read, opened or linked, whether or not it is among the results.
    sources: Sequence[str] = ()
    # Set by the gateway: the provider that wrote it.
    source: str = ""


@dataclass(slots=True)
class Found:
    """One provider's results."""

    hits: list[Hit]
    answer: Answer | None = None
    # Where the vendor reports it, or where it differs from the adapter's list price.
    cost_usd: float | None = None
    # The vendor's own warnings about the request.
    notes: Sequence[str] = ()
    # Pictures for the whole search, where they were asked for.
    images: Sequence[str] = ()
    # Set by the gateway.
    search_type: SearchType = "web"

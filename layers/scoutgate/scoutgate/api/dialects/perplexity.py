"""Perplexity's Search API, which LiteLLM also speaks."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from scoutgate.api.core import fields
from scoutgate.api.core.bodies import not_applied
from scoutgate.api.core.choice import NamesProvider
from scoutgate.api.core.endpoint import Exchange, Routes
from scoutgate.api.core.replies import AttemptShape, WarningShape, attempt_shape, warning_shapes
from scoutgate.model import limits
from scoutgate.model.domains import DomainFilter
from scoutgate.model.errors import InvalidInput
from scoutgate.model.limits import cut_at_word
from scoutgate.model.outcomes import Notice
from scoutgate.model.search import Query
from scoutgate.search.batch import search_each

ROUTES = Routes("Dialects")


def _month_first(value: Any) -> Any:
    """This API's own format, so 03/01/2026 is not ambiguous here."""
    match = re.fullmatch(r"(\d\d?)/(\d\d?)/(\d{4})", value) if isinstance(value, str) else None
    return f"{match[3]}-{match[1]:0>2}-{match[2]:0>2}" if match and int(match[1]) <= 12 else value


UsDay = Annotated[fields.Day, BeforeValidator(_month_first)]


class PerplexityBody(NamesProvider):
    passed_over = frozenset({"search_context_size", "display_server_time"})

    query: fields.Queries = Field(description="One query or several.")
    max_results: fields.MaxResults = Field(10, description="For each query.")
    max_tokens: fields.Count | None = None
    max_tokens_per_page: fields.Count | None = None
    country: fields.Country = None
    search_domain_filter: fields.Domains = Field(default_factory=list)
    search_language_filter: Annotated[list[fields.Language], fields.listed(20)] = Field(default_factory=list)
    search_recency_filter: fields.Recency = None
    search_after_date_filter: UsDay | None = None
    search_before_date_filter: UsDay | None = None
    last_updated_after_filter: UsDay | None = None
    last_updated_before_filter: UsDay | None = None
    search_mode: str = "web"
    search_type: str = "web"

    def to_query(self, text: str) -> Query:
        languages = self.search_language_filter
        return Query(
            text,
            self.max_results,
            country=self.country,
            language=languages[0] if len(languages) == 1 else None,
            time_range=self.search_recency_filter,
            start_date=self.search_after_date_filter,
            end_date=self.search_before_date_filter,
            domains=DomainFilter.of(self.search_domain_filter),
        )

    def notices(self, within: str = "") -> list[Notice]:
        return super().notices(within) + not_applied(
            search_language_filter=len(self.search_language_filter) > 1,
            last_updated_after_filter=self.last_updated_after_filter,
            last_updated_before_filter=self.last_updated_before_filter,
            search_mode=self.search_mode.lower() != "web",
            search_type=self.search_type.lower() not in ("web", "fast"),
        )


class PerplexityResult(TypedDict):
    title: str
    url: str
    snippet: str
    date: str | None
    last_updated: None


class PerplexityReply(TypedDict):
    id: str
    results: list[PerplexityResult]
    warnings: list[WarningShape]
    attempts: list[AttemptShape]


@ROUTES.on("POST", "/perplexity/search")
async def perplexity_search(exchange: Exchange, body: PerplexityBody) -> PerplexityReply:
    """Search as Perplexity's clients do. Several queries give one merged list."""
    if not body.query:
        raise InvalidInput("Missing required field: query")
    queries = list(map(body.to_query, body.query))
    searches = await search_each(exchange.gateway, exchange.caller, queries, body.to_choice(exchange))
    hits = searches.hits[: limits.RESULTS]
    tokens = [body.max_tokens_per_page, body.max_tokens and max(1, body.max_tokens // max(len(hits), 1))]
    chars = min((count * limits.CHARACTERS_A_TOKEN for count in tokens if count), default=None)
    return {
        "id": exchange.request_id,
        "results": [
            {
                "title": hit.title or "",
                "url": hit.url or "",
                "snippet": cut_at_word(hit.snippet or "", chars),
                "date": hit.published_at and hit.published_at[:10],
                "last_updated": None,
            }
            for hit in hits
        ],
        "warnings": warning_shapes([*body.notices(), *searches.notices]),
        "attempts": [attempt_shape(attempt) for attempt in exchange.caller.record.attempts],
    }

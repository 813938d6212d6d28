"""The parameters that both search routes take."""

from dataclasses import replace
from typing import ClassVar

from pydantic import Field

from scoutgate.api.core import fields
from scoutgate.api.core.bodies import Body
from scoutgate.api.core.choice import Model, choice_of
from scoutgate.api.core.endpoint import Exchange
from scoutgate.model.domains import DomainFilter
from scoutgate.model.errors import quoted
from scoutgate.model.outcomes import Notice
from scoutgate.model.search import Choice, Content, Query, SearchType

_SEARCH_TYPES: dict[str, SearchType] = {
    "web": "web",
    "general": "web",
    "news": "news",
    "x": "x",
    "twitter": "x",
}


class ContentOptions(Body):
    """Asks for each result's page text, from the vendors that return it."""

    also_named: ClassVar = {"maxCharacters": "max_characters"}

    full_page: bool | None = None
    format: fields.PageFormat | None = None
    max_characters: fields.Count | None = None

    def to_content(self) -> Content | None:
        wanted = bool(self.format or self.max_characters) if self.full_page is None else self.full_page
        return Content(self.format or "markdown", self.max_characters) if wanted else None


class ProviderOptions(Body):
    """Further fields go to a vendor that lets callers set them."""

    also_named: ClassVar = {"base_url": "baseUrl", "api_key": "apiKey"}

    model: fields.ProviderName | None = Field(None, description="The chat model to search through.")
    baseUrl: fields.BaseUrl | None = Field(None, description="Another origin, which never gets a stored key.")
    apiKey: fields.ApiKey | None = Field(None, description="The caller's own key for the vendor.")

    def notices(self, within: str = "") -> list[Notice]:
        return []


class SearchOptions(Body):
    model: Model = None
    provider: Model = None
    max_results: fields.MaxResults = Field(5, description="At most 100, and no more than the vendor's cap.")
    search_type: str = Field("web", description="`web`, `news` or `x`.")
    country: fields.Country = Field(None, description="A code or an English name.")
    language: fields.Language = Field(None, description="A code or an English name.")
    time_range: fields.Recency = None
    start_date: fields.Day | None = None
    end_date: fields.Day | None = None
    offset: fields.Offset = Field(0, description="How many results to skip.")
    domain_filter: fields.Domains = Field(
        default_factory=list, description="A leading `-` excludes a domain."
    )
    content_options: ContentOptions | None = None
    provider_options: ProviderOptions | None = None

    def to_query(self, text: str) -> Query:
        return Query(
            text=text,
            max_results=self.max_results,
            search_type=_SEARCH_TYPES.get(self.search_type.lower(), "web"),
            country=self.country,
            language=self.language,
            time_range=self.time_range,
            start_date=self.start_date,
            end_date=self.end_date,
            offset=self.offset,
            domains=DomainFilter.of(self.domain_filter),
            content=self.content_options.to_content() if self.content_options else None,
        )

    def to_choice(self, exchange: Exchange, *, fall_back: bool = False) -> Choice:
        named = choice_of(exchange, self.model, self.provider)
        if (given := self.provider_options) is None:
            return replace(named, fall_back=True) if fall_back else named
        options = given.model_extra or {}
        return Choice(
            named.model, named.provider, fall_back, given.model, given.baseUrl, given.apiKey, options
        )

    def notices(self, within: str = "") -> list[Notice]:
        notices = super().notices(within)
        if self.search_type.lower() not in _SEARCH_TYPES:
            message = f"search_type takes web, news or x, so {quoted(self.search_type)} became web."
            notices.append(Notice("input_adjusted", message, {"field": "search_type"}))
        return notices

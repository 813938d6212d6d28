"""Tavily Extract."""

from scoutgate.model.pages import Page
from scoutgate.model.records import Credentials
from scoutgate.providers.adapter import PAGE_TEXT_PATIENCE, HostedReader, PageAsk
from scoutgate.providers.errors import first_of
from scoutgate.providers.fetch.hosted import caused_by_page, page_failure, page_seconds
from scoutgate.providers.search import tavily
from scoutgate.providers.wire import Reply, Request

# A credit buys five pages. `usage.credits` is rounded to whole credits, so it misprices any one of them.
_PAGE_USD = tavily.CREDIT_USD / 5


def _is_advanced(ask: PageAsk) -> bool:
    return ask.options.get("extract_depth") == "advanced"


def _price(ask: PageAsk) -> float:
    return (1 + _is_advanced(ask)) * _PAGE_USD


def _build(ask: PageAsk, credentials: Credentials) -> Request:
    fields = {"urls": [ask.url], "format": ask.format, "timeout": page_seconds(ask, most=60)}
    return Request("POST", "/extract", fields, tavily.authenticate(credentials))


def _parse(reply: Reply, ask: PageAsk) -> Page:
    if not (results := reply.json.each("results")):
        raise page_failure(reply.json.text("failed_results", 0, "error"))
    return Page(results[0].text("raw_content"), ask.format, title=results[0].text("title"))


ADAPTER = HostedReader(
    id="tavily",
    name="Tavily Extract",
    aliases=tavily.ADAPTER.aliases,
    origin=tavily.ADAPTER.origin,
    key="optional",
    key_variables=tavily.ADAPTER.key_variables,
    price_usd=_PAGE_USD,
    price_for=_price,
    patience_for=lambda ask: PAGE_TEXT_PATIENCE if _is_advanced(ask) else None,
    service_options=("extract_depth",),
    formats=("markdown", "text"),
    build=_build,
    parse=_parse,
    classify=first_of(caused_by_page, tavily.classify),
    setup="The Tavily connection. Its option `extract_depth: advanced` keeps tables, at twice the price.",
    reference="https://docs.tavily.com/documentation/api-reference/endpoint/extract",
    checked_with_sdk="tavily-python",
)

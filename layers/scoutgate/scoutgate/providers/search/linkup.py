"""Linkup Search."""

from scoutgate.model.outcomes import Failure, Outcome
from scoutgate.model.records import Credentials
from scoutgate.model.search import Found, Hit
from scoutgate.providers.abilities import Dates, Domains, PageText
from scoutgate.providers.adapter import MODEL_PATIENCE, Ask, Searcher
from scoutgate.providers.errors import by_code, first_of
from scoutgate.providers.search import days
from scoutgate.providers.wire import Reply, Request, bearer

_CALL_USD = 0.005
_DEEP_USD = 0.05
_OUTCOMES = {
    "SEARCH_QUERY_NO_RESULT": Outcome.EMPTY,
    "INSUFFICIENT_FUNDS_CREDITS": Outcome.OUT_OF_CREDIT,
    "EXCEED_BUDGET_LIMIT": Outcome.OUT_OF_CREDIT,
}


def _payment_offer(reply: Reply) -> Failure | None:
    """Linkup's 402 offers payment by the request to a caller with no account, so the key is missing."""
    return reply.failure(Outcome.BAD_KEY) if reply.status == 402 else None


def _is_deep(ask: Ask) -> bool:
    return ask.options.get("depth") == "deep"


def _price(ask: Ask) -> float:
    return _DEEP_USD if _is_deep(ask) else _CALL_USD


def _build(ask: Ask, credentials: Credentials) -> Request:
    fields = {
        "q": ask.query,
        "outputType": "searchResults",
        "maxResults": ask.count,
        "fromDate": ask.start_date,
        "toDate": days.last_second(ask.end_date),
        "includeDomains": ask.include,
        "excludeDomains": ask.exclude,
    }
    return Request("POST", "/v1/search", fields, bearer(credentials.api_key))


def _parse(reply: Reply, ask: Ask) -> Found:
    hits = [
        Hit(
            url=item.text("url"),
            title=item.text("name"),
            content=item.text("content"),
            favicon_url=item.text("favicon"),
        )
        for item in reply.json.each("results", required=True)
        if item.text("type") != "image"
    ]
    return Found(hits)


ADAPTER = Searcher(
    id="linkup",
    name="Linkup",
    aliases=("lu",),
    origin="https://api.linkup.so",
    key_variables=("LINKUP_API_KEY",),
    price_usd=_CALL_USD,
    price_for=_price,
    patience_for=lambda ask: MODEL_PATIENCE if _is_deep(ask) else None,
    defaults={"depth": "fast"},
    caller_options=("depth",),
    build=_build,
    parse=_parse,
    classify=first_of(_payment_offer, by_code("error", "code", outcomes=_OUTCOMES)),
    max_results=100,
    dates=Dates.EITHER,
    domains=Domains(include=100, exclude=100),
    page_text=PageText.ALWAYS,
    setup="A key from app.linkup.so, with no list of allowed addresses: a Lambda function has no fixed one. "
    "The depth `deep` costs ten times as much.",
    reference="https://docs.linkup.so/pages/documentation/api-reference/endpoint/post-search",
    checked_with_sdk="linkup-sdk",
)

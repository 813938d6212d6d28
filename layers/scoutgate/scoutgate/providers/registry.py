"""Every adapter, and the names they go by. Routing, discovery, the CLI, the console and the docs read this."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module

from scoutgate.providers.adapter import Adapter, Service

# One line a module. Search APIs stand in the canonical failover order, and readers in theirs.
_MODULES = (
    "search.serper",
    "search.serpingapi",
    "search.brave",
    "search.perplexity",
    "search.exa",
    "search.tavily",
    "search.google_pse",
    "search.linkup",
    "search.searchapi",
    "search.youcom",
    "search.searxng",
    "search.xquik",
    "search.ollama",
    "search.glm",
    "grounded.antigravity",
    "search.parallel",
    "search.serpapi",
    "search.firecrawl",
    "search.jina",
    "search.kagi",
    "search.agentcore",
    "search.wikipedia",
    "grounded.gemini",
    "grounded.openai",
    "grounded.anthropic",
    "grounded.xai",
    "grounded.kimi",
    "grounded.kimi_coding",
    "grounded.minimax",
    "grounded.minimax_cn",
    "grounded.perplexity",
    "grounded.perplexity_agent",
    "fetch.direct",
    "fetch.browser",
    "fetch.crawl4ai",
    "fetch.firecrawl",
    "fetch.jina",
    "fetch.tavily",
    "fetch.exa",
    "fetch.ollama",
    "fetch.parallel",
)
# These need no connection.
BUILT_IN = ("direct", "browser")
# Of each adapter that has been loaded, in `_MODULES`.
_PLACES: dict[Adapter, int] = {}


def _first_word(name: str) -> str:
    return name.replace("_", "-").partition("-")[0]


def _load(module: str) -> Adapter:
    adapter: Adapter = import_module(f"scoutgate.providers.{module}").ADAPTER
    _PLACES[adapter] = _MODULES.index(module)
    return adapter


def _named_like(name: str) -> list[Adapter]:
    """A module's name starts as its vendor's does. So a gateway loads only the adapters that it uses."""
    return [_load(each) for each in _MODULES if _first_word(each.partition(".")[2]) == _first_word(name)]


@cache
def adapters() -> tuple[Adapter, ...]:
    return tuple(map(_load, _MODULES))


def in_order(some: Iterable[Adapter]) -> list[Adapter]:
    return sorted(some, key=_PLACES.__getitem__)


def names() -> list[str]:
    return sorted({name for adapter in adapters() for name in (adapter.id, *adapter.aliases)})


@lru_cache(maxsize=256)
def named(name: str) -> Adapter | None:
    """The first adapter with this id or alias, however it is capitalized or spaced."""
    name = "-".join(name.lower().replace("_", " ").split())

    def first(among: Iterable[Adapter]) -> Adapter | None:
        return next((each for each in among if name == each.id or name in each.aliases), None)

    return first(_named_like(name)) or first(adapters())


@cache
def of_vendor(vendor: str) -> tuple[Adapter, ...]:
    return tuple(adapter for adapter in _named_like(vendor) if adapter.vendor == vendor)


def serving(adapter: Adapter, *services: Service) -> Adapter | None:
    """The same vendor's adapter for the first of `services` that it offers, under the same id if there is one."""
    for service in services:
        if offers := [other for other in of_vendor(adapter.vendor) if other.service == service]:
            return next((other for other in offers if other.id == adapter.id), offers[0])
    return None

"""Runs a test over adapters."""

import pytest

from scoutgate.providers import registry
from tests.simulator.vendors import VENDORS

HOSTED = [adapter for adapter in registry.adapters() if not adapter.built_in]
SEARCHERS = [adapter for adapter in HOSTED if adapter.service != "fetch"]
SEARCH_APIS = [adapter for adapter in HOSTED if adapter.service == "search"]
CHAT_MODELS = [adapter for adapter in HOSTED if adapter.service == "chat"]
READERS = [adapter for adapter in HOSTED if adapter.service == "fetch"]
PAGE = "https://example.org/widgets"


def over(adapters):
    return pytest.mark.parametrize("adapter", adapters, ids=lambda adapter: f"{adapter.id}-{adapter.service}")


def simulated(adapter):
    return next(each for each in VENDORS if (each.id, each.service) == (adapter.id, adapter.service))


def name_of(adapter):
    """Perplexity's id alone means its search API. With a caller's own model, no failure rests a connection."""
    return (
        adapter.id
        if registry.named(adapter.id) is adapter or adapter.service != "chat"
        else f"{adapter.id}/{adapter.default_model}"
    )


def ask(gateway, adapter, **body):
    """One uncached request to this adapter and no other."""
    body["headers"] = {"cache-control": "no-store"}
    if adapter.service == "fetch":
        return gateway.fetch(PAGE, model=adapter.id, **body)
    return gateway.search(**{"model": name_of(adapter), "search_type": adapter.search_types[0]} | body)

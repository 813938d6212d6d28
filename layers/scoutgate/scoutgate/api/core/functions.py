"""Which routes each Lambda function serves. The first module loads with the function, the others when asked for."""

from importlib import import_module

from scoutgate.api.core.endpoint import Endpoint

MODULES = {
    "search": ["native.search", "dialects.tavily_search", "dialects.perplexity", "dialects.searxng"],
    "chat_search": ["native.chat"],
    "fetch": ["native.fetch", "dialects.tavily_extract"],
    "agent_tools": ["agent.mcp", "dialects.parallel", "dialects.rerank", "compare.grading"],
    "admin": [
        "native.discovery",
        "native.me",
        "core.openapi",
        "core.sign_in",
        "admin.connections",
        "admin.combos",
        "admin.keys",
        "admin.people",
        "admin.settings",
        "admin.configuration",
        "admin.usage",
        "admin.health",
        "admin.history",
        "compare.planning",
        "console.routes",
    ],
}


def modules(*functions: str) -> list[str]:
    """Of the named functions, or of all."""
    return [module for function in functions or MODULES for module in MODULES[function]]


def endpoints_in(module: str) -> list[Endpoint]:
    found: list[Endpoint] = import_module(f"scoutgate.api.{module}").ROUTES.endpoints
    return found


def endpoints(*functions: str) -> list[Endpoint]:
    return [endpoint for module in modules(*functions) for endpoint in endpoints_in(module)]

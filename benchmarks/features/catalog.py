"""Each feature, as it is called through each interface that it has. Every call checks that it was served."""

import itertools
import json
from collections.abc import Callable
from typing import NamedTuple

from benchmarks import rig
from benchmarks.documents import SIZES
from scoutgate.store.store import digest_of
from tests.browser.pages import CHROMIUM, scripted
from tests.compare import world as comparison
from tests.harness import ok
from tests.pages import article, prose
from tests.simulator import Result

_DOMAINS = ["example.com", *(f"site{n}.test" for n in range(499))]
_DOCUMENTS = {name: each for name, each in SIZES.items() if name != "heavy-pdf"}
_numbers = itertools.count()


class Feature(NamedTuple):
    # Takes an API client: of the local server, or of the Lambda functions.
    api: Callable
    # Takes the installed program.
    cli: Callable | None = None
    # Takes an MCP session.
    tool: Callable | None = None


def fresh(text="widgets "):
    return f"{text}{next(_numbers)}"


def serve_pages(sim):
    sim.page("/small", article(*prose(30_000)))
    sim.page("/huge", article(*prose(10_000_000)))
    for path, chars in (("/small-app", 3000), ("/large-app", 1_000_000)):
        sim.page(path, scripted(f"document.body.innerHTML = {json.dumps(article(*prose(chars)))}"))
    for name, (build, usual) in _DOCUMENTS.items():
        for size in (1, usual):
            sim.page(f"/{size}.{name}", build(size), headers={"content-type": "application/octet-stream"})
    sim.vendor("exa").results = rig.RESULTS
    sim.vendor("serper").results = [Result(f"{sim.url}/small?r={n}") for n in range(10)]
    for provider in ("tavily", "perplexity"):
        comparison.knows(sim, provider, range(0, 100, 2))


def _made(fields):
    """A function among the fields gives a new value for each call."""
    return {name: value() if callable(value) else value for name, value in fields.items()}


def _post(path, member="results", key=None, **body):
    def call(api):
        assert ok(api.post(path, key, {"x-api-key": api.admin_key}, **_made(body)))[member]

    return call


def _get(path, command, **parameters):
    return Feature(lambda api: api.get(path, **parameters), lambda cli: cli.run(*command.split()))


def _tool(name, **arguments):
    def call(client):
        reply = client.tool(name, **_made(arguments))["structuredContent"]
        assert reply["results"] and not reply.get("errors"), reply

    return Feature(call, tool=call)


def _queries(count):
    return lambda: [fresh() for _ in range(count)]


def _search(model, count, domains=(), key=None):
    flags = ["-p", model, "-n", count, *["--domain", ",".join(domains)] * bool(domains)]
    body = {"query": fresh, "model": model, "max_results": count, "domain_filter": domains}
    return Feature(
        _post("/v1/search", key=key, **body), None if key else lambda cli: cli.run("search", fresh(), *flags)
    )


def _chat(count):
    def messages():
        return [*earlier, {"role": "user", "content": fresh()}]

    earlier = [{"role": "assistant", "content": " ".join(prose(2000, n))} for n in range(count - 1)]
    return Feature(_post("/v1/chat/completions", "search_results", messages=messages, model="exa"))


def _searxng(count):
    def call(api):
        assert len(api.get("/searxng/search", q=fresh(), model="exa", max_results=count)["results"]) == count

    return Feature(call)


def _rerank(count, chars):
    documents = [" ".join(prose(chars, seed))[:chars] for seed in range(count)]
    return Feature(_post("/v1/rerank", query="harbour", documents=documents))


def _compare(count):
    file, providers = comparison.questions(count), "tavily,perplexity"

    def by_api(api):
        report = comparison.run(api, file, providers=providers)[2]
        assert [each["answered"] for each in report["ranking"]] == [count] * 2

    def by_cli(cli):
        (path := cli.home / "questions.csv").write_text(file)
        cli.run("compare", path, "--providers", providers, "--yes", "--fresh")

    return Feature(by_api, by_cli)


def _key_by_api(api):
    path = "/api/keys/" + ok(api.post("/api/keys", name=fresh("visitor ")))["id"]
    ok(api.post(f"{path}/rotate"))
    ok(api.http.delete(path))


def _key_by_cli(cli):
    key_id = cli.robot("key", "add", fresh("visitor "))["id"]
    cli.run("key", "rotate", key_id)
    cli.run("key", "delete", key_id)


def _apply_by_api(api, document):
    """As the CLI does it. Returns how many changes were made."""
    remaining = count = sum(
        ok(api.post("/api/configuration/plan", configuration=document))["totals"].values()
    )
    while remaining:
        remaining = ok(api.post("/api/configuration/apply", configuration=document))["remaining"]
    return count


def apply(sim, connections, keys):
    """The first call makes them all, and each later one changes them all."""

    def document():
        limit = 1_000_000 + next(_numbers)
        account = {"provider": "serper", "apiKey": "sim-key-1", "monthlyRequests": limit, "priority": 2}
        account["baseUrl"] = sim.base_url("https://google.serper.dev")
        names = (f"declared {n} of {keys}" for n in range(keys))
        return {
            "connections": [account | {"name": f"account {n}"} for n in range(connections)],
            "keys": [{"name": name, "sha256": digest_of(name), "dailyRequests": limit} for name in names],
        }

    def by_api(api):
        assert _apply_by_api(api, document()) == connections + keys

    return Feature(by_api, lambda cli: cli.run("apply", "-", "--yes", stdin=json.dumps(document())))


def _unchanged_by_api(api):
    assert _apply_by_api(api, api.get("/api/configuration")) == 0


def _unchanged_by_cli(cli):
    cli.run("apply", "-", "--yes", stdin=cli.run("export").stdout)


def of_callers(sim):
    def urls(count, path="/small"):
        return lambda: [fresh(f"{sim.url}{path}?") for _ in range(count)]

    def fetch(path, model="direct"):
        def url():
            return fresh(f"{sim.url}{path}?")

        return Feature(
            _post("/v1/web/fetch", "content", url=url, model=model),
            lambda cli: cli.run("fetch", url(), "-p", model),
            _tool("web_fetch", urls=urls(1, path)).tool,
        )

    def sized(title, make, *counts):
        return {title.format(count): make(count) for count in counts}

    def posting(path, **body):
        return Feature(_post(path, **body))

    return {
        "Search, 100 results": _search("exa", 100),
        "Search, 500 domains": _search("exa", 10, _DOMAINS),
        **sized("Chat, messages: {}", _chat, 1, 200),
        **sized(
            "Tavily search, results: {}",
            lambda count: posting("/tavily/search?model=exa", query=fresh, max_results=count),
            5,
            20,
        ),
        **sized(
            "Tavily extract, URLs: {}", lambda count: posting("/tavily/extract", urls=urls(count)), 1, 20
        ),
        **sized(
            "Perplexity search, queries: {}",
            lambda count: posting("/perplexity/search", query=_queries(count), model="exa"),
            1,
            10,
        ),
        **sized("SearXNG search, results: {}", _searxng, 10, 100),
        **sized(
            "Parallel search of 10 pages, queries: {}",
            lambda count: posting("/parallel/v1/search", search_queries=_queries(count)),
            1,
            10,
        ),
        **sized(
            "Parallel extract, URLs: {}",
            lambda count: posting("/parallel/v1/extract", urls=urls(count), objective="harbour"),
            1,
            20,
        ),
        "Rerank, 20 of 500 characters": _rerank(20, 500),
        "Rerank, 1,000 of 3,500 characters": _rerank(1000, 3500),
        **sized(
            "`web_search` of 10 pages, queries: {}",
            lambda count: _tool("web_search", search_queries=_queries(count)),
            1,
            10,
        ),
        **sized(
            "`web_fetch` with an objective, URLs: {}",
            lambda count: _tool("web_fetch", urls=urls(count), objective="harbour"),
            1,
            20,
        ),
        "`web_fetch` with an objective, 10 MB": _tool(
            "web_fetch", urls=urls(1, "/huge"), objective="harbour"
        ),
        "`web_fetch` with `find`, 30 KB": _tool("web_fetch", urls=urls(1), find="harbour"),
        "`web_fetch` with `find`, 10 MB": _tool("web_fetch", urls=urls(1, "/huge"), find="harbour"),
        "Fetch, HTML of 30 KB": fetch("/small"),
        "Fetch, HTML of 10 MB": fetch("/huge"),
        **{
            f"Fetch, {name}, pages or sections: {size}": fetch(f"/{size}.{name}")
            for name, (_, usual) in _DOCUMENTS.items()
            for size in (1, usual)
        },
        **{
            f"Browser, {size} of text": fetch(path, "auto")
            for size, path in (("3 KB", "/small-app"), ("1 MB", "/large-app"))
            if CHROMIUM
        },
        **sized("Compare 2 providers, questions: {}", _compare, 3, 100),
        "Apply 2 connections and 10 keys": apply(sim, 2, 10),
    }


def of_the_store(token):
    """Those whose cost could grow with what is stored."""
    return {
        "Search, 5 results": _search("serper", 5),
        "Search, signed in": _search("serper", 5, key=token),
        "A caller's own limits": _get("/v1/me", "key me"),
        "Health": _get("/api/health", "health"),
        "List keys": _get("/api/keys", "key list"),
        "List people": _get("/api/people", "people"),
        "Add, rotate and revoke a key": Feature(_key_by_api, _key_by_cli),
        "History, a page": _get("/api/requests", "history"),
        "History, with no match": _get("/api/requests", "history --provider brave", provider="brave"),
        "Audit, a page": _get("/api/audit", "audit"),
        "Usage, a year": _get("/api/usage", "usage --days 365", days=365),
        "Export": _get("/api/configuration", "export"),
        "Export, and apply it unchanged": Feature(_unchanged_by_api, _unchanged_by_cli),
    }

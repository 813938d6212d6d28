"""A comparison through the API, against vendors of known quality."""

import time

import pytest

from scoutgate.providers import registry
from tests.compare.world import found, knows, number_in, planning, questions, run
from tests.harness import ok, refused
from tests.pages import article, prose
from tests.simulator.wire import Result


def spent(gateway):
    return gateway.get("/api/usage")["totals"]["costUsd"]


def test_the_ranking_the_cost_and_the_fusion(gateway, sim):
    for provider, numbers in {"serper": range(3), "exa": range(14), "youcom": range(8, 18)}.items():
        gateway.connect(provider), knows(sim, provider, numbers)
    plan, _, report = run(gateway, questions(20))
    assert found(report) == [("exa", 14), ("youcom", 10), ("serper", 3)]
    assert plan["usd"] == report["costUsd"] == spent(gateway) == pytest.approx(20 * (0.007 + 0.005 + 0.001))
    exa, youcom, serper = report["ranking"]
    assert (exa["costPerFoundUsd"], exa["interval"]) == (0.01, pytest.approx([0.481, 0.855], abs=0.001))
    assert [len(each["onlyFound"]) for each in (exa, youcom, serper)] == [5, 4, 0]
    assert youcom["onlyFound"][0] == "What is the code name of widget 14?"
    assert [(each["first"], each["second"]) for each in report["differences"] if each["trusted"]] == [
        ("exa", "serper")
    ]
    assert [sim.counts[name, "search"] for name in ("exa", "youcom", "serper")] == [20, 20, 20]

    gateway.combo("both", "exa", "youcom", strategy="fusion")
    plan, _, really = run(gateway, questions(20), providers=["both"])
    fusion, (combo,) = report["fusion"], really["ranking"]
    assert fusion["providers"] == ["exa", "youcom"]
    assert (fusion["found"], fusion["costUsd"]) == (combo["found"], combo["costUsd"]) == (18, plan["usd"])


@pytest.mark.parametrize("provider", [each.id for each in registry.adapters() if each.service == "search"])
def test_the_stated_cost_is_what_usage_records(gateway, sim, provider, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "sim-key-aws"), monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "x")
    gateway.connect(provider, options={"search_depth": "advanced"} if provider == "tavily" else {})
    plan, _, report = run(gateway, "question,url\nwidgets,site2.example.com/widgets", providers=[provider])
    assert report["costUsd"] == spent(gateway) <= plan["mostUsd"]
    # These two bill by what they return.
    assert plan["usd"] == report["costUsd"] or provider in ("jina", "xquik")


def test_it_goes_past_the_cache_and_only_a_combo_fails_over(gateway, sim):
    for provider in ("serper", "exa"):
        gateway.connect(provider), knows(sim, provider, range(9))
    gateway.combo("Main", "serper", "exa")
    for _ in range(2):
        run(gateway, questions(1), providers=["exa"])
    assert sim.counts["exa", "search"] == 2
    sim.vendor("serper").fault = lambda call: "rejected" if number_in(call) == 1 else None
    _, _, report = run(gateway, questions(3), providers="serper, main")
    assert found(report) == [("Main", 3), ("serper", 2)]
    assert (report["ranking"][1]["share"], report["ranking"][1]["errorKinds"]) == (1, {"rejected": 1})
    assert (report["recommended"], report["fusion"]) == (["serper"], None)


def test_found_means_that_an_agent_would_be_shown_it(gateway, sim):
    gateway.connect("serper"), gateway.connect("youcom")
    question = "What is the code name of widget 7?"
    text = [
        *prose(20_000),
        "The code name of widget 7 is Kestrel.",
        *prose(20_000, 1),
        "Osprey.",
        *prose(9000, 2),
    ]
    page = sim.page("https://example.org/long", article(*text))
    for provider in ("serper", "youcom"):
        sim.vendor(provider).results = [Result("https://example.org/long")]
    shown = gateway.tool("web_search", objective=question, search_queries=[question])["content"][0]["text"]
    assert "Kestrel" in shown and "Osprey" not in shown
    _, (step,), report = run(gateway, f"question,answer\n{question},kestrel")
    assert [count for _, count in found(report)] == [1, 1]
    assert "Kestrel" in step["shown"][0]["passage"] and "estrel" not in str(step["grade"])
    assert [count for _, count in found(run(gateway, f"question,answer\n{question},osprey")[2])] == [0, 0]
    assert len(page.calls) == 1


def test_vendors_terms_are_kept(gateway, sim):
    for provider, numbers in {"gemini": range(4), "kagi": range(2), "serper": [3]}.items():
        gateway.connect(provider), knows(sim, provider, numbers)
    plan, steps, report = run(gateway, questions(4))
    assert report["fusion"]["providers"] == ["kagi", "serper"]
    assert [each["provider"] for each in steps[0]["shown"]] == ["serper", "kagi", "gemini"]
    assert steps[0]["grade"]["fused"] == "y--"
    body = {"question": plan["questions"][0], "providers": ["kagi", "serper"], "run": "one"}
    first, again = (ok(gateway.post("/api/compare/ask", **body)) for _ in range(2))
    assert again["grade"] == first["grade"] and sim.counts["kagi", "search"] == 5
    assert [len(each["pages"]) for reply in (first, again) for each in reply["shown"]] == [1, 1, 0, 1]


@pytest.mark.parametrize("headers", [{}, {"retry-after": "1"}])
def test_a_short_rate_limit_is_waited_out(gateway, sim, headers):
    gateway.connect("exa")
    script, times = knows(sim, "exa", [0]), []
    script.headers = headers
    script.fault = lambda _: times.append(time.monotonic()) or ("rate_limited" if len(times) == 1 else None)
    _, (step,), report = run(gateway, questions(1))
    assert step["throttled"] and found(report) == [("exa", 1)] and times[1] - times[0] >= 0.95
    assert report["costUsd"] == spent(gateway) == 0.007


def test_a_long_rate_limit_goes_to_the_client_and_a_lasting_fault_halts(gateway, sim):
    for provider in ("serper", "exa", "tavily"):
        gateway.connect(provider), knows(sim, provider, [0])
    gateway.connect("youcom", monthlyRequests=0)
    sim.vendor("exa").fault, sim.vendor("exa").headers = "rate_limited", {"retry-after": "60"}
    sim.vendor("tavily").fault = "bad_key"
    _, steps, _ = run(gateway, questions(2))
    for step in steps:
        assert (step["again"], sorted(step["halted"])) == (["exa"], ["tavily", "youcom"])
        assert 30 < step["waitSeconds"] <= 60
    assert sim.counts["exa", "search"] == 1


def test_a_plan_leaves_out_what_has_been_paid_for(gateway, sim):
    exa, _ = gateway.connect("exa"), gateway.connect("serper")
    knows(sim, "exa", range(9)), knows(sim, "serper", range(9))
    sim.vendor("serper").fault = lambda call: {0: "garbage", 1: "rejected"}.get(number_in(call))
    grades = [step["grade"] for step in run(gateway, questions(3))[1]]

    def due(count=3, **fields):
        plan = ok(planning(gateway, questions(count), grades=grades, **fields))
        return {each["provider"]: each["searches"] for each in plan["costs"]}

    assert due() == {"serper": 1, "exa": 0}
    assert due(retryErrors=True) == {"serper": 2, "exa": 0}
    assert due(5) == {"serper": 3, "exa": 2}
    ok(gateway.http.patch(f"/api/media-providers/{exa}", json={"apiKey": "sim-key-new"}))
    assert due()["exa"] == 0
    ok(gateway.http.patch(f"/api/media-providers/{exa}", json={"options": {"type": "fast"}}))
    assert due()["exa"] == 3


def test_mistakes_are_refused_before_any_vendor_is_called(gateway, sim):
    assert "No search provider is connected" in refused(planning(gateway, questions(1)), 400)["message"]
    gateway.connect("serper")
    assert "'serper'?" in refused(planning(gateway, questions(1), providers="serpr"), 400)["message"]
    assert refused(planning(gateway, questions(1), providers="exa"), 400)["code"] == "no_credentials"
    assert "would hide" in refused(planning(gateway, questions(1), saveAs="exa"), 400)["message"]
    refused(gateway.post("/api/compare/ask", key=gateway.key()), 403)
    assert not sim.counts


def test_a_keys_budget_binds_a_comparison(gateway, sim):
    for provider in ("exa", "youcom"):
        gateway.connect(provider), knows(sim, provider, [0])
    key, plan = gateway.key(admin=True, monthlyUsd=0.1), ok(planning(gateway, questions(1)))
    body = {"question": plan["questions"][0], "providers": ["exa", "youcom"]}
    steps = [ok(gateway.post("/api/compare/ask", key=key, **body)) for _ in range(11)]
    cost = sum(each["costUsd"] for step in steps for each in step["grade"]["results"])
    assert 0.1 <= spent(gateway) == pytest.approx(cost) and cost <= 0.107
    assert "monthlyUsd" in steps[-1]["halted"]["exa"]


def test_the_pace_ramps_up_and_a_rate_limit_slows_it_until_the_provider_is_given_up(gateway, sim):
    gateway.connect("exa"), knows(sim, "exa", [0])
    plan = ok(planning(gateway, questions(1)))

    def ask(pace, **fields):
        body = {"question": plan["questions"][0], "providers": ["exa"], "pace": pace}
        return ok(gateway.post("/api/compare/ask", **body, **fields))

    quick = ask(ask(plan["pace"])["pace"])["pace"]
    assert quick == {"gapSeconds": 0, "atOnce": 2.25, "slowdowns": 0}
    sim.vendor("exa").fault, sim.vendor("exa").headers = "rate_limited", {"retry-after": "60"}
    refused = ask(quick, retries=2)
    assert refused["pace"] == {"gapSeconds": 0.5, "atOnce": 1, "slowdowns": 1}
    assert (refused["again"], refused["halted"]) == (["exa"], {})
    last = ask(refused["pace"], retries=3)
    assert (last["pace"]["gapSeconds"], last["again"], list(last["halted"])) == (1, [], ["exa"])

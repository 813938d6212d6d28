"""A chat model's citations and sources mean the same on every vendor."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoutgate.providers.grounded.chat import citation, inline_links
from tests.harness import ok, outcomes
from tests.providers.every import CHAT_MODELS, ask, over
from tests.simulator import Result
from tests.simulator.vendors.chatting import ANSWER
from tests.simulator.vendors.google_chat import REDIRECT

WRITERS = [adapter for adapter in CHAT_MODELS if adapter.id != "kimi-coding"]
FIRST = "https://site1.example.com/widgets"


def warnings(reply):
    return [each["type"] for each in reply["warnings"]]


def rewritten(value, text):
    """A reply whose answer ends with `text`."""
    if isinstance(value, dict):
        return {name: item if name == "segment" else rewritten(item, text) for name, item in value.items()}
    if isinstance(value, list):
        return [rewritten(item, text) for item in value]
    return value.replace("is out.", text) if isinstance(value, str) else value


@over(WRITERS)
@pytest.mark.parametrize(
    "link", ["[a review](https://blocked.example/r)", "HTTPS://Blocked.example/a_(b).", "www.blocked.example"]
)
def test_an_answer_that_links_a_blocked_site_is_withheld(gateway, adapter, vendor, link):
    vendor.edit = lambda reply: rewritten(reply, f"is out. See {link}")
    assert link in ok(ask(gateway, adapter, domain_filter=["-other.example"]))["answer"]["text"]
    reply = ok(ask(gateway, adapter, domain_filter=["-blocked.example"]))
    assert "answer" not in reply and "answer_withheld" in warnings(reply) and reply["results"]
    assert "blocked.example" not in str(reply).lower()


def test_a_page_that_the_model_opened_is_a_source(gateway, sim):
    gateway.connect("openai")
    opened = "https://blocked.example/opened"
    sim.vendor("openai").results = [Result(opened)]
    reply = ok(gateway.search(model="openai"))
    assert ([each["url"] for each in reply["results"]], reply["answer"]["text"]) == ([opened], ANSWER)
    sim.vendor("openai").results = [Result(FIRST), Result(opened)]
    assert "answer_withheld" in warnings(
        ok(gateway.search(model="openai", domain_filter=["-blocked.example"]))
    )


def test_an_answer_from_a_data_feed_is_served(gateway):
    gateway.connect("openai")
    reply = ok(gateway.search("weather in Lisbon", model="openai"))
    assert (reply["results"], reply["answer"]["text"], outcomes(reply)) == ([], ANSWER, [("openai", "ok")])
    assert "oai-weather" in reply["warnings"][0]["message"]


@pytest.mark.parametrize(
    ("model", "url"), [("anthropic", FIRST), ("gemini", f"{REDIRECT}0"), ("perplexity-agent", FIRST)]
)
def test_a_citation_is_a_link_in_the_answer(gateway, model, url):
    gateway.connect(model)
    assert ok(gateway.search(model=model))["answer"]["text"] == f"{ANSWER}[[1]]({url})"


@pytest.mark.parametrize(("ending", "gap"), [("is out!", " "), ("is out:\n```\nmake\n```", "\n")])
def test_a_citation_makes_no_image_and_leaves_a_fence_closed(gateway, sim, ending, gap):
    gateway.connect("anthropic")
    sim.vendor("anthropic").edit = lambda reply: rewritten(reply, ending)
    assert (
        ok(gateway.search(model="anthropic"))["answer"]["text"] == f"Widget 4.2 {ending}{gap}[[1]]({FIRST})"
    )


def test_googles_snippet_is_a_whole_sentence_found_by_its_bytes(gateway, sim):
    text = "Größe zählt: 4.2. Das Gerät heißt 4.2. Mehr folgt."

    def edit(reply):
        candidate = reply["candidates"][0]
        candidate["content"]["parts"] = [{"text": text}]
        segment = {"endIndex": len(text.removesuffix(" Mehr folgt.").encode()), "text": "2."}
        candidate["groundingMetadata"]["groundingSupports"][0]["segment"] = segment
        return reply

    gateway.connect("gemini")
    sim.vendor("gemini").edit = edit
    reply = ok(gateway.search(model="gemini"))
    assert reply["results"][0]["snippet"] == "Das Gerät heißt 4.2."
    assert reply["answer"]["text"] == text.replace(" Mehr", f"[[1]]({REDIRECT}0) Mehr")


def test_a_url_in_code_is_no_link():
    assert inline_links("Run `curl http://localhost`:\n```\nhttp://a.example\n```\n<https://b.example>") == [
        "https://b.example"
    ]


@given(st.text("ab/()<> _", max_size=20))
def test_a_citation_is_one_link_whatever_its_url_holds(path):
    marker = citation(1, f"https://example.org/{path}x")
    assert [f"[[1]]({link})" for link in inline_links(f"A claim.{marker} More.")] == [marker]

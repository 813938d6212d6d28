import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoutgate.reading import select_excerpts
from scoutgate.reading.excerpts import relevance

LEAD = "Port Alder is a harbour town on the northern coast, known for its ferries and its long stone quay."
CODE = "```sh\n# Run this twice. Then wait.\nferryctl rotate --keys\n\nferryctl restart\n```"


def filler(paragraphs, start=0):
    return "\n\n".join(
        f"Boat {number} left the bay in calm weather. Its crew mended nets on the way out."
        for number in range(start, start + paragraphs)
    )


def page_with(middle):
    return f"# Port Alder\n\n{LEAD}\n\n{filler(20)}\n\n{middle}\n\n## Log\n\n{filler(20, 20)}"


def joined(text, *queries, max_chars=300):
    return "\n".join(select_excerpts(text, queries=queries, max_chars=max_chars))


def test_a_text_that_fits_is_returned_whole():
    assert select_excerpts(" Short.\n", queries=["other"], max_chars=8) == [" Short.\n"]


@pytest.mark.parametrize(("text", "max_chars"), [("", 10), (" \n", 10), ("words", 0), ("words", -1)])
def test_no_text_or_no_budget_gives_nothing(text, max_chars):
    assert select_excerpts(text, queries=["words"], max_chars=max_chars) == []


@pytest.mark.parametrize("queries", [[], [""], ["?!"], ["zeppelin"], ["what is the zeppelin"]])
def test_with_no_match_the_opening_prose_is_returned(queries):
    text = f"[Home](/) [Shop](/shop)\n\n| Area | 12 km |\n| Mayor | None |\n\n{LEAD}\n\n{filler(2000)}"
    [excerpt] = select_excerpts(text, queries=queries, max_chars=200)
    assert excerpt.startswith(f"{LEAD}\n\nBoat 0 left")


def test_a_query_that_names_the_subject_gets_the_opening():
    assert LEAD in joined(page_with("See also Port Alder.\n\n- Port Alder\n- Port Alder maps"), "port alder")


@pytest.mark.parametrize(
    ("query", "fact"),
    [
        ("When was the lighthouse built?", "The lighthouse was built in 1871."),
        ("LIGHTHOUSES", "The lighthouse was built in 1871."),
        ("cafe zurich", "The Café Zürich opens at six."),
        ("café", "The cafe\u0301 opens at six."),
        ("istanbul", "İSTANBUL is two days away."),
        ("drawbacks", "One downside is the fog."),
        ("max_retries", "Set `max_retries` to 4."),
        ("Wann wurde der Leuchtturm gebaut?", "Den Leuchtturm baute man 1871."),
        ("Leuchtturm", "Der Hafenleuchtturm ist rot."),
        ("высота маяка", "Маяк имеет высоту сорок метров."),
        ("灯塔有多高", "这座灯塔高四十米。"),
        ("wifi", "码头提供WiFi服务。"),
        ("灯台の高さは", "その灯台は高さ四十メートルです。"),
        ("등대 높이", "이 등대의 높이는 사십 미터이다."),
        ("ประภาคารสูงเท่าไร", "ประภาคารแห่งนี้สูงสี่สิบเมตร"),
        ("ما ارتفاع المنارة", "وللمَنَارَةِ ارتفاعٌ يبلغ أربعين مترا."),
        ("גובה המגדלור", "למגדלור גובה של ארבעים מטר."),
        ("प्रकाशस्तंभ कितना ऊँचा है", "यह प्रकाशस्तंभ चालीस मीटर ऊँचा है।"),
    ],
)
def test_the_answer_is_found_in_any_script_and_spelling(query, fact):
    assert fact in joined(page_with(fact), query)


@pytest.mark.parametrize(
    ("other", "fact", "query"),
    [
        ("渔船在平静的天气里离开了港口。", "这座灯塔高四十米。", "灯塔有多高"),
        ("เรือประมงออกจากท่าเรือในวันที่อากาศดี ", "ประภาคารแห่งนี้สูงสี่สิบเมตร", "ประภาคารสูงเท่าไร"),
        ("नाव शांत मौसम में बंदरगाह से निकली। ", "यह प्रकाशस्तंभ चालीस मीटर ऊँचा है।", "प्रकाशस्तंभ"),
        ("Лодка вышла из гавани в тихую погоду. ", "МАЯК имеет высоту сорок метров.", "маяк"),
        ("boats leave the bay ", "vault code 4217", "vault code"),
        ("boat\n", "vault code 4217", "vault code"),
        ("| boat | bay |\n", "| vault | 4217 |", "vault"),
        ('{"boat":1},', '{"vault":4217}', "vault"),
    ],
)
def test_a_fact_at_the_end_of_a_large_page_is_found(other, fact, query):
    assert fact in joined(other * (400_000 // len(other.encode())) + fact, query)


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("when did the ferry sail", "The ferry did sail in 1987."),
        ("kapankah ferry sail", "The ferry did sail in 1987."),
        ("ferry sail 何年", "The ferry did sail in 1987."),
        ("ferry sail prices", "The ferry did sail for $40."),
        ("cheapest ferry sail", "The ferry did sail for $40."),
        ("whenever did the ferry sail", "The ferry did sail in haze."),
    ],
)
def test_a_cue_in_the_query_favours_its_kind_of_answer(query, answer):
    text = "The ferry did sail in haze.\n\nThe ferry did sail in 1987.\n\nThe ferry did sail for $40."
    assert select_excerpts(text, queries=[query], max_chars=28) == [answer]


def test_a_text_with_no_break_at_all_is_cut():
    [excerpt] = select_excerpts("x" * 100_000, queries=["y"], max_chars=300)
    assert 270 < len(excerpt) <= 300


def test_each_of_several_queries_is_served():
    facts = ["The lighthouse was built in 1871.", "Tickets cost $4.", "The museum shuts on Mondays."]
    text = page_with(f"\n\n{filler(10, 50)}\n\n".join(facts))
    found = joined(text, "museum", "when was the lighthouse built", "zeppelin", "ticket price")
    assert [line for line in found.split("\n") if line in facts] == facts


def test_link_targets_are_not_words():
    links = "\n\n".join(f"Read [note {n}](https://example.org/lighthouse/keeper_(job))." for n in range(9))
    fact = "A keeper still lives on the rock."
    assert fact in joined(page_with(f"{links}\n\n{fact}"), "lighthouse keeper", max_chars=60)


def test_a_sentence_does_not_end_inside_a_link():
    fact = "The [old keeper. His Life and Times](https://example.org/a) tells of the lighthouse."
    assert fact in joined(page_with(fact), "lighthouse", max_chars=100)


def test_a_code_block_stays_whole_and_follows_its_introduction():
    assert CODE in joined(page_with(f"To renew credentials, run:\n\n{CODE}"), "renew credentials")


@pytest.mark.parametrize("max_chars", range(len(CODE), 400, 37))
def test_a_code_block_that_fits_is_never_split(max_chars):
    assert CODE in joined(page_with(CODE), "ferryctl rotate keys", max_chars=max_chars)


def test_a_code_block_that_cannot_fit_gives_its_matching_lines():
    lines = [f"step_{number}()" for number in range(200)]
    found = joined(page_with("\n".join(["```", *lines, "open_vault()", *lines, "```"])), "vault")
    assert "open_vault()" in found
    assert set(found.split("\n")) <= {*lines, "open_vault()"}


def test_a_table_row_stays_whole_and_brings_its_head():
    rows = [f"| Route {number} | Daily. Not in storms. | ${number} |" for number in range(60)]
    found = joined(page_with("\n".join(["| Line | Runs | Fare |", "|---|---|---|", *rows])), "route 41")
    assert rows[41] in found
    assert "| Line | Runs | Fare |" in found


def test_a_matching_heading_gives_the_text_under_it():
    assert "Yes, on a lead." in joined(page_with("## Are dogs allowed?\n\nYes, on a lead."), "dogs allowed")


def test_a_hard_wrapped_sentence_is_one_passage():
    fact = "The lighthouse that stands on the rock beyond the\nquay was built in 1871."
    assert fact in joined(page_with(fact), "lighthouse", max_chars=80)


PIECES = [
    *"\n\n  .|#:?`灯。ก\0\ud800é",
    "\r\n",
    "```",
    "- ",
    "[a](b)",
    "boat ",
    "Quay. ",
    "\n|---|\n",
    "x" * 90,
]
pieces = st.lists(st.sampled_from(PIECES), max_size=80).map("".join)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(pieces | st.text(), st.lists(pieces | st.text(max_size=9), max_size=3), st.integers(1, 400))
def test_excerpts_are_verbatim_in_order_and_within_budget(text, queries, max_chars):
    excerpts = select_excerpts(text, queries=queries, max_chars=max_chars)
    assert sum(map(len, excerpts)) <= max_chars
    assert bool(excerpts) == bool(text.strip())
    at = 0
    for excerpt in excerpts:
        assert excerpt.strip()
        at = text.index(excerpt, at) + len(excerpt)


def test_relevance_ranks_texts_by_how_much_of_the_query_they_cover():
    texts = ["Ferry times to Port Alder", "Port Alder weather", "What is in the soup?", ""]
    full, partial, unrelated, empty = relevance(texts, queries=["What are the ferry times in Port Alder?"])
    assert full == pytest.approx(1)
    assert 0 < partial < 0.6
    assert unrelated == empty == 0


def test_relevance_prefers_a_page_about_the_query_to_one_that_mentions_it():
    about = f"Lighthouse history\n{filler(9)} The lighthouse is red."
    mentions = f"Fishing\n{filler(200)} A lighthouse with a history."
    first, second = relevance([about, mentions], queries=["lighthouse history"])
    assert first > second + 0.3 > 0.3


def test_relevance_credits_a_text_that_serves_any_one_query():
    both, one, none = relevance(["灯塔 and ferries", "这座灯塔", "soup"], queries=["灯塔", "ferry"])
    assert both > one > 0.5 > none


@settings(derandomize=True, deadline=None)
@given(st.lists(pieces, max_size=4), st.lists(pieces | st.text(max_size=9), max_size=3))
def test_relevance_is_one_share_for_each_text(texts, queries):
    scores = relevance(texts, queries=queries)
    assert len(scores) == len(texts)
    assert all(0 <= score <= 1 for score in scores)


def test_relevance_prefers_a_definition_to_its_mentions():
    texts = ["How does ferry.moor work? Use ferry.moor.", "`ferry.moor(rope)`\n\nTies the boat up.", "Soup"]
    mention, definition, unrelated = relevance(texts, queries=["How does ferry.moor work?"])
    assert definition > mention > unrelated == 0

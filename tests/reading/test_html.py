import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoutgate.reading import read_html
from tests.pages import prose

FILLER = "".join(f"<p>{paragraph}</p>" for paragraph in prose(1500))
CLUTTER = """<nav><a href="/">Home</a><a href="/shop">Shop</a></nav><div class="cookie-banner">We use cookies.</div>
<main><article><h1>Widgets</h1>{}</article></main><aside class="related"><a href="/x">Ten more gadgets</a></aside>
<footer>All rights reserved.</footer><script>track()</script>"""


def read(content, head="", **options):
    page = f"<html lang=en><head><title>Widgets | Example</title>{head}</head><body>{CLUTTER.format(content)}"
    return read_html(page.encode(), url="https://example.org/docs/a", charset="utf-8", **options)


def test_the_article_is_kept_and_what_surrounds_it_is_not():
    text = read(FILLER + '<p hidden>Unseen.</p><p style="display: none">Unseen.</p>').markdown
    assert text == "\n\n".join(["# Widgets", *prose(1500)])


@pytest.mark.parametrize("chars", [0, 3000, 300_000])
def test_a_short_last_sentence_is_kept_however_long_the_page(chars):
    content = "".join(f"<p>{paragraph}</p>" for paragraph in [*prose(chars), "The ratio is 7 to 1."])
    assert read(content).markdown.endswith("The ratio is 7 to 1.")


def test_structure_survives_in_each_format():
    content = f"""{FILLER}<h2>Sizes</h2><p>Read the <a href="../guide?a=1">guide</a> before you choose a size, since
    each has its own gears.</p><table><tr><th>Size<th>Gears<tr><td>Small<td>4<tr><td>Large<td>12</table>{FILLER}"""
    markdown = read(content).markdown
    assert "## Sizes" in markdown and "[guide](https://example.org/guide?a=1)" in markdown
    assert "| Size | Gears |" in markdown and "| Large | 12 |" in markdown
    assert "Read the guide before" in read(content, format="text").text
    html = read(content, format="html").text
    assert '<a href="https://example.org/guide?a=1">' in html and "<script" not in html


@pytest.mark.parametrize(
    "block",
    [
        "<pre><code>if a &lt; b:\n    go(*a_b)</code></pre>",
        "<pre>if a &lt; b:<br>&nbsp;&nbsp;&nbsp;&nbsp;go(*a_b)<button>Copy</button></pre>",
        '<pre><span class="line">if a &lt; b:</span><span class="line">    go(*a_b)</span></pre>',
        '<table><tr><td class="gutter"><pre>1\n2</pre><td><pre>if a &lt; b:\n    go(*a_b)</pre></table>',
        "<pre><div><span>1</span><div>if a &lt; b:</div></div><div><span>2</span><div>    go(*a_b)</div></div></pre>",
    ],
)
def test_a_code_block_is_intact_however_it_is_highlighted(block):
    assert "```\nif a < b:\n    go(*a_b)\n```" in read(FILLER + block + FILLER).markdown


def test_numbers_that_are_the_code_stay():
    assert "1 apple\n2 pears" in read(f"{FILLER}<pre><b>1</b> apple\n<b>2</b> pears</pre>{FILLER}").markdown


def test_metadata_comes_from_structured_data():
    data = '{"@type": "Article", "author": {"name": "Widget Works"}, "datePublished": "2026-03-01"}'
    document = read(FILLER, f'<script type="application/ld+json">{data}</script>')
    assert (document.author, document.published_at, document.language) == ("Widget Works", "2026-03-01", "en")


def test_a_byline_that_only_classes_mark_gives_the_author_and_date():
    menu = '<nav><span class="author">Our writers</span></nav>'
    byline = '<p><span class="author">By Widget Works</span> <span class="date">1 March 2026</span></p>'
    document = read(menu + byline + FILLER)
    assert (document.author, document.published_at) == ("Widget Works", "1 March 2026")


def test_blank_lines_stay_in_code_that_quotes_a_fence():
    code = "```\n\n\n\n```\n\n\n\nb"
    markdown = read(f"{FILLER}<pre>{code}</pre><figure><picture></picture></figure>{FILLER}").markdown
    assert f"````\n{code}\n````" in markdown and markdown.count("\n\n\n") == 2


PIECES = """<p> </p> <div> </div> <table> <tr> <td> </table> <pre> </pre> <li> <h1> <br> <math> <code> <a href=x> </a>
<a href="http://["> <img src=x> <svg> <template> <select> <frameset> 1 word Sentence. &amp; \x00 界""".split()  # noqa: SIM905


@given(
    st.lists(st.sampled_from([*PIECES, FILLER]), max_size=40), st.sampled_from(["markdown", "text", "html"])
)
def test_any_markup_is_read(pieces, format):
    document = read_html(" ".join(pieces).encode(), url="https://example.org/", charset=None, format=format)
    assert "\x00" not in document.text


def test_a_list_that_content_introduces_is_kept():
    items = "".join(f"<li>size {number}</li>" for number in range(3))
    markdown = read(
        f"{FILLER * 30}<p>Widgets are made in the sizes that follow, and in no others:</p><ul>{items}</ul>"
    ).markdown
    assert markdown.endswith("others:\n\n- size 0\n- size 1\n- size 2")


def test_blank_lines_do_not_pile_up_except_in_code():
    markdown = read(f"{FILLER}<figure><picture></picture></figure><pre>a\n\n\n\nb</pre>{FILLER}").markdown
    assert "a\n\n\n\nb" in markdown and markdown.count("\n\n\n") == 1

import random
import re
from html.parser import HTMLParser

import pytest
from markupsafe import Markup

from citescout import Answer, Citation, Claim, Element, Usage
from citescout.serving.page.markup import answer_html, draft_html, element_html


def shown(text, *claims, extractive=False, path="a.md", quote="quote"):
    """With `(1)` for a mark, and `{why}` for a reason."""
    citations = [Citation(n, path, 1, 1, quote) for n in (1, 2)]
    answer = Answer(
        *("answered", text, citations, [], [], Usage(), [], "none", extractive, None),
        claims=[Claim(words, verdict, [], "why") for words, verdict in claims],
    )
    html = answer_html(answer, lambda c: Markup(f"({c.number})"), lambda c: Markup("{why}"))
    return re.sub(
        r'<span class="doubted \w+">(.*?)</span>', r"«\1»", str(html).replace("\xa0", " ")
    ).replace("\n", "")


@pytest.mark.parametrize(
    ("text", "claim", "html"),
    [
        ("A is 5 [1]. B is 6 [2][contradicted].", "B is 6.", "A is 5 (1). «B is 6 »(2)«.»{why}"),
        ("B is 6 [unsupported]. C.", "B is 6.", "«B is 6.»{why} C."),
        ("- Use `b` now [1].", "Use `b` now.", "<li>«Use »«<code>b</code>»« now »(1)«.»{why}"),
        ("## B is 6 [unsupported]", "## B is 6", "<h2>«B is 6»{why}</h2>"),
        ("| A |\n|---|\n| 6 [1][unsupported] |", "| 6 |", "<td>«6 »(1){why}</td>"),
        ("```\nb\n```\n[1][unsupported]", "```\nb\n```", "b</code></pre><p>(1){why}</p>"),
        ("Edited since.", "B is 6.", "<p>Edited since.</p>{why}"),
    ],
)
def test_a_doubt_stands_at_its_claim(text, claim, html):
    assert html in shown(text, (claim, "unsupported"))


def test_of_two_sentences_alike_the_doubted_one_is_marked():
    claims = ("It is 6.", "supported"), ("It is 6.", "unsupported")
    assert shown("It is 6 [1]. It is 6 [unsupported].", *claims).startswith("<p>It is 6 (1). «It")


def test_only_a_citations_number_is_a_mark():
    assert shown("`a[1]` and [7] [2].") == "<p><code>a[1]</code> and [7] (2).</p>"
    assert shown("2*3*4 <b> a\\[1\\] [1].", extractive=True, path="a.txt") == (
        "<p>2*3*4 &lt;b&gt; a[1] (1).</p>"
    )


def test_what_a_model_copies_from_plain_text_is_no_markup():
    typed = "see [our bank](https://b.test) or N`Dour and L`Estrange"
    assert shown(f"Run `it`, {typed} [1].", path="a.txt", quote=typed) == (
        f"<p>Run <code>it</code>, {typed} (1).</p>"
    )


def test_no_text_becomes_a_tag_or_an_attribute():
    class Strict(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("img", "script", "b")
            named = dict(attributes)
            assert named.keys() <= {"href", "target", "rel", "class", "start", "tabindex"}
            assert named.get("href", "https://").startswith("https://")

    pieces = [
        *"[]()`*_!|\"'<>\n\\ ",
        "[1]",
        "<b>",
        "<img src=x>",
        "](javascript:x)",
        "\ufdd01\ufdd3",
    ]
    pieces += ["](https://a.test/", ' "t" ', "\n```", "&#xFDD0;", "\n|:-:|\n", "<https://a.test>"]
    chance = random.Random(0)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=14))
        Strict().feed(shown(text, (text[3:12], "unclear"), extractive=chance.random() < 0.3))
        item = Element("item", text, 1, marked=(4, 15), has_markup=True)
        Strict().feed(draft_html(text) + element_html(item))

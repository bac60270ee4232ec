"""A page's blocks keep their labels, as the common generators of manuals write them."""

import pytest

from citescout.documents.formats.html import fragment_blocks, read_html
from tests.support.blocks import told


def read(page):
    return told(read_html("a.html", page).blocks)


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "<dl><dt>-p<dt>--port<dd>Listens here.<dl><dt>Default:<dd>80</dl>Any free one."
            "<dt>-q<dd></dd><dt>-v<dd><p>Says more.</dl>After.",
            [
                "term -p, --port | Listens here.",
                "term -p, --port > term Default | 80",
                "term -p, --port | Any free one.",
                " | -q",
                "term -v | Says more.",
                " | After.",
            ],
        ),
        ('<dl><dt>Returns<dd><a href="#Row">Row</a>', ["term Returns | Row"]),
        ("<dl><div><dt>a</dt><dd>1</dd></div><div><dt>b</dt><dd>2", ["term a | 1", "term b | 2"]),
        (
            '<dl class="py function"><dt>run(<em>n</em>)<a href="m.html#run">'
            '<span class="viewcode-link">[source]</span></a><a href="#run">¶</a></dt>'
            "<dd><p>Runs <code>n</code>\n  times.</p></dd></dl>",
            ["term run(n) | Runs `n` times."],
        ),
        (
            '<h2>Methods</h2><details><summary><section><a class="src" href="s.html">Source</a>'
            "<h4>fn len()</h4></section></summary>Counts.<h5>Panics</h5>Never.</details>.",
            [
                "heading Methods > term fn len() | Counts.",
                "heading Methods > term fn len() > heading Panics | Never.",
                "heading Methods | .",
            ],
        ),
        (
            '<div class="summary-table"><div class="table-header">Type</div>'
            '<div class="table-header">Method</div><div>int</div><div>size()</div></div>',
            [" | Type: int, Method: size()"],
        ),
    ],
)
def test_a_definition_keeps_its_term(page, expected):
    assert read(page) == expected


@pytest.mark.parametrize(
    "box",
    [
        '<div class="tip"><h3 class="title">Tip</h3><p>Wait.</p></div>',
        '<div class="admonition tip"><p class="admonition-title">Tip</p><p>Wait.</p></div>',
        '<div class="admonitionblock tip"><table><tr><td><div class="title">Tip</div><td>Wait.'
        "</table></div>",
        '<div class="tip">Wait.</div>',
        '<details class="tip"><summary>Tip</summary><p>Wait.</p></details>',
        "<h4>Tip</h4><p>Wait.</p>",
    ],
)
def test_the_title_of_a_box_is_not_the_heading_of_what_follows(box):
    assert read(f"<h2>Use</h2>{box}<p>Go.") == [
        "heading Use > note Tip | Wait.",
        "heading Use | Go.",
    ]


@pytest.mark.parametrize(
    "tabs",
    [
        '<ul class="nav" role=tablist><li role=tab>Tin<li role=tab>Gold</ul>'
        "<div role=tabpanel>5</div><div role=tabpanel hidden>40</div>",
        '<div class="tabbed-set"><input type=radio name=__tabbed_1><div class="tabbed-labels">'
        '<label>Tin</label><label>Gold</label></div><div class="tabbed-content">'
        '<div class="tabbed-block">5</div><div class="tabbed-block">40</div></div></div>',
        '<ul class="nav"><li><a href=#t data-toggle=tab>Tin</a><li><a href=#g data-toggle=tab>Gold'
        '</a></ul><div class="tab-pane">5</div><div class="tab-pane">40</div>',
        '<div class="tab-set"><label>Tin</label><div class="tab-content">5</div>'
        '<label>Gold</label><div class="tab-content">40</div></div>',
        "<div role=tablist><button role=tab id=g>Gold</button><button role=tab id=t>Tin</button>"
        "</div><div role=tabpanel aria-labelledby=t>5</div><div role=tabpanel>40</div>",
    ],
)
def test_the_panels_of_tabs_keep_their_labels(tabs):
    assert read(f"{tabs}All") == ["tab Tin | 5", "tab Gold | 40", " | All"]


@pytest.mark.parametrize(
    "form",
    [
        "<table><caption>Prices</caption>{}</table>",
        "<figure><table>{}</table>\n\n<figcaption>Prices</figcaption></figure>",
        '<div class="table"><p class="title">Prices</p><div><table>{}</table></div></div>',
    ],
)
def test_a_row_keeps_its_caption(form):
    table = form.format("<tr><th>Plan<th>Fee\n<tr><td>Tin<td><s>4</s> 5<tr><td><s>Lead<td><s>1")
    assert read(f"{table}Net.") == ["caption Prices | Plan: Tin, Fee: 5", " | Net."]


def test_items_and_code_have_their_markers_and_depths():
    page = '<ol type=a><li><p>Stop<p>Wait<ul><li>now</ul><li>Run<pre><code class="language-sh">go'
    assert [(b.kind, b.marker, b.depth, b.text) for b in read_html("", page).blocks] == [
        ("item", "a.", 0, "Stop"),
        ("paragraph", "", 1, "Wait"),
        ("item", "-", 1, "now"),
        ("item", "b.", 0, "Run"),
        ("code", "sh", 1, "go"),
    ]


def test_what_a_reader_does_not_see_is_in_no_text():
    page = (
        '<dl class="toc"><dt><a href="a.html#b">Trial</a></dl><!-- 1 day --><p hidden>2 days'
        '<p><del>3 days</del><p>It lasts <del>4</del> 7 days.<p><a href="#top">Back to top</a>'
        '<ul><li><a href="#b">Trial</a></ul><div class="header"><p>Next: <a rel=next>Fees</a></div>'
    )
    assert read(page) == [" | It lasts 7 days."]


@pytest.mark.parametrize("keep_lines", [True, False])
def test_blocks_on_one_line_have_spans_of_their_own(keep_lines):
    page = read_html(
        "", "<h1>A</h1><p>One.</p><dl><dt>b<dd>Two.</dl>3<br><br>4", keep_lines=keep_lines
    )
    assert [page.text[slice(*block.span)] for block in page.blocks] == ["One.", "Two.", "3", "4"]
    assert [page.text[slice(*label.span)] for label in page.blocks[1].labels] == ["# A", "b"]


def test_the_spans_of_a_fragment_are_in_its_own_source():
    markup = "<p>A&#10;b</p>\nLoose <b>text</b>\n<table><tr><th>x<th>y\n<tr><td>1<td>2</tr></table>"
    found = fragment_blocks(markup)
    assert [(markup[slice(*block.span)], block.text) for block in found] == [
        ("<p>A&#10;b</p>", "A b"),
        ("Loose <b>text</b>", "Loose text"),
        ("<tr><td>1<td>2</tr>", "x: 1, y: 2"),
    ]


@pytest.mark.parametrize("tag", ["<font>", "<div>", "<ul><li>", "<dl><dd>", "<table><tr><td>"])
def test_tags_that_are_never_closed_lose_no_words(tag):
    assert "".join(read(f"{tag}word " * 2000)).count("word") == 2000

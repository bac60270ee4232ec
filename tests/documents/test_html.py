"""A page means the same as a file and fetched from the web."""

import pytest

from citescout.core.errors import UnreadableError
from citescout.documents.formats import read_document
from citescout.web.conversion import _from_html
from tests.support.indexed import passages

TIERS = (
    "<table><tr><th rowspan=2>Plan<th colspan=2>2026</tr><tr><th>Seats<th>Price</tr>"
    "<tr><td rowspan=2>Gold<td>5<td>10</tr><tr><td colspan=2>free</tr></table>"
)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ('50<sup id="r"><a href="#fn:1">1</a></sup>.', "50 [note 1]."),
        ('50<a href="#fn1"><sup>2</sup></a>', "[note 2]"),
        (
            '50<a class="footnote-reference" href="#a"><span>[</span>3<span>]</span></a>',
            "50 [note 3]",
        ),
        ("10<sup><b>3</b></sup> and 101<sub>2</sub> of H<sub>2</sub>O", "10^3 and 101_2 of H2O"),
        ('5<span style="display:none">000</span> kg', "5 kg"),
        ("<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 1/2"),
        (
            "<ul><li><input type=checkbox checked>Done</li><li><input type=checkbox>Open",
            "☒ Done - ☐ Open",
        ),
        (
            TIERS,
            "| Plan | 2026 Seats | 2026 Price |---|---|--- | Gold | 5 | 10 | Gold | free | free",
        ),
    ],
)
def test_both_readers_keep_the_figures_apart(page, text):
    assert text in " ".join(read_document("a.html", page.encode()).text.split())
    assert text in " ".join(_from_html(page, "").split())


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<style>.c1{vertical-align:super}</style>10<span class=c1>3</span>", "10^3"),
        ('<input class="md-toggle" type="checkbox">Hi', "Hi"),
        ("Plan: <select><option>Tin<option selected>Gold</select><input value=5>", "Plan: Gold 5"),
        ("<ol type=a><li value=3>Go</ol>", "- c. Go"),
        ("<ol reversed><li>Tin<ol><li>a</ol><li>Gold</ol>", "2. Tin 1. a 1. Gold"),
        ("<ol reversed start=9><li>Tin<li value=5>Gold<li>Lead</ol>", "9. Tin 5. Gold 4. Lead"),
        ("50<small>1</small>, $9<small>.99</small>, 10<sup><small>3", "50 1, $9.99, 10^3"),
        ("Hi<footer><p>Prices exclude VAT.</p><a href=/>Home</a>", "Hi Prices exclude VAT. Home"),
        ("Hi<footer>© 2026 Acme. <p>Last updated on 1 May.<p>Built with <a>Sphinx</a>.", "Hi"),
        ('<math><mfrac linethickness="0px"><mn>5</mn><mn>2</mn></mfrac></math>', "5; 2"),
        ('<math><mfrac linethickness="0.5px"><mn>5</mn><mn>2</mn></mfrac></math>', "5/2"),
        ("<p hidden>Old<p>New", "New"),
        ("<table><tr><td>Menu<td><h1>Title</h1>Text</table>", "Menu # Title Text"),
        ("<table><tr><td><td>a<tr><td>b<td>", "| | a | b |"),
        ("<table><tr><td colspan=99>All<tr><td>a<td>b</table>", "| All | a | b"),
        (
            '<table><tr><td>SSO<td><i class="fa fa-times"></i><td><i class="bi-check"></i>',
            "| SSO | ✗ | ✓",
        ),
        ('<table><tr><td><svg aria-label="No"/><td><svg><title>Yes</title></svg>', "| No | Yes"),
        ('<table><tr><td>a<td class="key" style="display:none">3<td>4</table>', "| a | 4"),
        (
            '<table><tr style="text-decoration:line-through"><td>a<td>4<tr><td>b<td>5',
            "| ~~a~~ | ~~4~~ | b | 5",
        ),
        ('<p style="text-decoration:line-through">40<ul><li>45</ul>', "~~40~~ - 45"),
        ("<div role=table><div role=row><span role=cell>5</span><span role=cell>10", "| 5 | 10"),
        ('50<a href="#fn1">1</a> and 50<span class="sup">2</span>', "50 [note 1] and 50^2"),
        ("2<sup>n+1</sup><center>5</center><center>6</center>", "2^(n+1) 5 6"),
        ('<ul><li data-checked="true">Done<li class="unchecked">Open</ul>', "- ☒ Done - ☐ Open"),
        ('<ol style="list-style-type: upper-roman"><li>Go</ol>', "- I. Go"),
    ],
)
def test_a_file_means_what_it_shows(page, text):
    assert " ".join(read_document("a.html", page.encode()).text.split()) == text


def test_cells_stay_on_their_lines_and_so_does_what_follows():
    page = TIERS.replace("<t", "\n<t") + "\n<p>After"
    lines = read_document("a.html", page.encode()).text.split("\n")
    for word in ("10", "free", "After"):
        source = next(n for n, line in enumerate(page.split("\n")) if word in line)
        assert word in lines[source]


def test_a_heading_after_a_long_menu_is_whole():
    page = (
        "<nav>" + "<a>x</a>\n" * 300 + "</nav><h1>Backups</h1>" + "\n" * 300 + "<h2>Kept</h2>Long"
    )
    assert passages("a.html", page)[-1].heading == "Backups > Kept"


def test_what_is_left_out_is_a_remark():
    page = b"Hi<span hidden>x</span><iframe src=a></iframe><img src=b>"
    remark = "not read: 1 hidden element, 1 embedded page, 1 picture"
    assert read_document("a.html", page).remark == remark


def test_merged_cells_cannot_swell_a_page():
    page = "<table><tr>" + "<td rowspan=0 colspan=1000>words" * 50 + "<tr><td>a" * 3000
    with pytest.raises(UnreadableError, match="merged cells"):
        read_document("a.html", page.encode())

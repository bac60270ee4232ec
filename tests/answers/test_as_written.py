"""A quotation reaches the screen with every character that its file has."""

import pytest
from rich.console import Console

from citescout import Scout
from citescout.agents.interop import briefing
from citescout.answers.escaping import as_written
from citescout.cli.display import markdown, rendered
from citescout.core.citation import Citation
from tests.support.samples import docx, paragraph


def screen(renderable):
    console = Console(width=200)
    with console.capture() as captured:
        console.print(renderable)
    return "\n".join(line.rstrip() for line in captured.get().split("\n"))


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("a.txt", r"The walrus is 2*3*4, in \\nas\.cache\__init__.py &amp; [a](b) `c`", None),
        ("a.txt", "The walrus needs:\n> _one_ <b>\n~~two~~", None),
        ("a.rst", "The walrus takes *args and **kwargs, or a*b", None),
        ("a.csv", "name,formula\nwalrus,=A1*2*B1|_x_\nkoala,=B2\n", "=A1*2*B1|_x_"),
        (
            "a.py",
            "def walrus(box):\n    # ```\n    return box.__len__()",
            "    return box.__len__()",
        ),
        ("a.html", "<p>The walrus is 2*3*4 &amp;lt; 5", "2*3*4 &lt; 5"),
        ("a.docx", docx(paragraph("The walrus is __big__")), "__big__"),
        (
            "a.docx",
            docx(paragraph("N`Dour*L`Or", "Heading1"), paragraph("A walrus")),
            "N`Dour*L`Or",
        ),
        ("a.md", "The walrus is **big**", "The walrus is big"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_only_markdown_is_rendered_as_markdown(write_docs, name, content, shown):
    answer = Scout(write_docs({name: content}), "none", ranking="keyword").ask("walrus")
    assert (shown or content) in screen(rendered(answer))


def test_what_a_model_copies_from_text_is_kept_and_its_own_markup_is_rendered():
    citations = [Citation(1, "a.txt", 1, 1, "It is 2*3*4, says __init__.py.")]
    text = as_written(
        "**Size**: 2*3*4 or `2*3*4`, in __init__.py [1].", citations, extractive=False
    )
    assert screen(markdown(text)).strip() == "Size: 2*3*4 or 2*3*4, in __init__.py [1]."


@pytest.mark.parametrize("end", ["\n", "\r", "\x85", "\u2028"])
def test_a_name_adds_no_line_to_a_reply_and_can_be_read_back(write_docs, end):
    docs = write_docs({f"a{end}status: ok.md": "The walrus is big.", f"b{end}c.zip": "x"})
    scout = Scout(docs, "none", ranking="keyword")
    answer = scout.ask("walrus")
    assert len(briefing(answer).splitlines()) == 5
    assert scout.read(answer.citations[0].path).text == "The walrus is big."

import re
from dataclasses import asdict
from io import BytesIO

import pytest
from PIL import Image

from citescout import Citation, Passage, Scout, UsageError
from citescout.answers.links import linked
from citescout.core.citation import Box
from citescout.core.errors import EncoderError
from citescout.documents.structure import packing
from citescout.documents.structure.blocks import Block
from citescout.ranking.encoders import local
from citescout.viewer import PART
from tests.support.samples import pdf

LONG = {
    "notes.md": "".join(
        f"## Day {n}\n\nOn day {n} it rained.\n\n- wet {n}\n\n" for n in range(1500)
    ),
    "rows.csv": "Name,Count\n" + "".join(f'"The name\nof number {n}",{n}\n' for n in range(8000)),
    "page.html": "".join(f"<p>{n} is a number.</p>\n\n" for n in range(3000)),
    "code.py": "".join(f"x{n} = {n}\n\n" for n in range(4000))
    + f"y = '{'z' * 3 * PART}'\nend = 1\n",
}


def marked(view):
    return [each.text[slice(*each.marked)] for each in view.elements if each.marked]


@pytest.mark.parametrize("path", LONG)
def test_the_parts_hold_everything_once(write_docs, path):
    documents = Scout(write_docs(LONG)).documents
    views = [documents.view(path)]
    while (part := views[-1].after) is not None:
        views.append(documents.view(path, part=part))
    elements = [each for view in views for each in view.elements if not each.continues]
    words = "".join("".join(each.cells) or each.text for each in elements)
    assert len(views) > 2
    assert list(filter(str.isalnum, words)) == list(
        filter(str.isalnum, re.sub("</?p>", "", LONG[path]))
    )


def test_only_the_quoted_sentence_is_marked_through_its_markup(write_docs):
    text = "# Tea\n\nBoil water. Steep **green** tea for [two minutes](a.md). Then pour.\n"
    quote = Passage("tea.md", 3, 3, "", "Steep **green** tea for [two minutes](a.md).")
    view = Scout(write_docs({"tea.md": text})).documents.view("tea.md", quote)
    assert (view.quote, marked(view)) == ("stands", ["Steep green tea for two minutes."])


def test_a_quote_that_is_there_twice_is_marked_at_its_own_lines(write_docs):
    documents = Scout(write_docs({"a.py": "go()\n" * 9})).documents
    view = documents.view("a.py", Passage("a.py", 6, 6, "", "go()"))
    assert [each.line for each in view.elements if each.marked] == [6]


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("a.txt", "Keep left\nMind the gap\nKeep left\nThe end\n", "Keep left"),
        ("a.md", "Go **on**.\nThen wait.\nGo **on**.\nThen stop.\n", "Go on."),
        ("a.md", "```\nmake\nmake\nexit\n```\n", "make"),
    ],
)
def test_a_quote_that_its_block_repeats_is_marked_at_its_own_line(write_docs, path, text, words):
    quote = Passage(path, 3, 3, "", text.split("\n")[2])
    [block] = Scout(write_docs({path: text})).documents.view(path, quote).elements
    assert block.marked == (start := block.text.rindex(words), start + len(words))


def cited(scout, path, line):
    reader = scout.documents._seen(None).reader
    return linked(Citation(1, path, line, line, reader.lines(path, line, line).text), reader, None)


def test_a_quote_is_followed_to_another_part_of_a_changed_file(write_docs):
    scout = Scout(write_docs({"notes.md": "## Day 1400\n\nOn day 1400 it rained.\n"}))
    quote = cited(scout, "notes.md", 3)
    write_docs(LONG)
    view = scout.documents.view("notes.md", quote)
    assert (view.quote, marked(view)) == ("moved", ["On day 1400 it rained."])
    view = scout.documents.view("notes.md", Passage("notes.md", 10**6, 10**6, "", "It was dry."))
    assert (view.quote, marked(view), view.after) == ("gone", [], None)


DOGS = "Dogs are welcome.\n\n"
ROOMS = f"## Cabin\n\n{DOGS}## Suite\n\n{DOGS}"


@pytest.mark.parametrize(
    ("before", "after", "fate"),
    [
        (ROOMS, ROOMS, "stands"),
        (ROOMS, f"## Cabin\n\n{DOGS}## Suite\n\nNo dogs.\n", "stands"),
        (ROOMS, f"## Suite\n\n{DOGS}## Cabin\n\n{DOGS}", "moved"),
        (ROOMS, f"## Cabin\n\nNo dogs.\n\n## Suite\n\n{DOGS}", "gone"),
        (ROOMS, f"## Suite\n\n{DOGS}", "gone"),
        (f"Cabin\n\n{DOGS}Suite\n\n{DOGS}", f"Cabin\n\nNo dogs.\n\nSuite\n\n{DOGS}", "gone"),
    ],
)
def test_the_same_words_elsewhere_are_not_the_quote(write_docs, before, after, fate):
    scout = Scout(write_docs({"a.md": before}))
    quote = Citation.from_dict(asdict(cited(scout, "a.md", 3)))
    write_docs({"a.md": after})
    view = scout.documents.view("a.md", quote)
    assert (view.quote, view.has_changed) == (fate, before != after)
    lines = [each.line for each in view.elements if each.marked]
    assert lines == {"stands": [3], "moved": [7], "gone": []}[fate]


def test_contents_lead_to_the_sections(docs):
    view = Scout(docs).documents.view("operations/backups.md")
    assert view.contents == [("Schedule", 3), ("Retention", 7), ("Restoring", 16)]


def test_a_pdfs_pages_are_measured_and_drawn(write_docs):
    files = {"a.pdf": pdf(["One."], ["Two is longer."]), "b.md": "Text."}
    documents = Scout(write_docs(files)).documents
    assert (documents.page_sizes("a.pdf"), documents.page_sizes("b.md")) == ([(612, 792)] * 2, [])
    one, two = (Image.open(BytesIO(documents.picture("a.pdf", n, 306))) for n in (1, 2))
    assert (one.size, one == two) == ((306, 396), False)
    with pytest.raises(UsageError, match="it has pages 1 to 2"):
        documents.picture("a.pdf", 3)
    with pytest.raises(UsageError, match="not a PDF"):
        documents.picture("b.md", 1)


def test_a_table_that_begins_midway_in_a_long_file_has_its_own_header(write_docs):
    first = "Name,Count\n" + "".join(f"The name of number {n},{n}\n" for n in range(9000))
    second = "\nTown,Area,Mayor\n" + "".join(f"Town {n},{n},Nobody\n" for n in range(9000))
    view = Scout(write_docs({"a.csv": first + second})).documents.view("a.csv", line=15_000)
    header, *rows = view.elements
    assert (header.cells, header.continues) == (("Town", "Area", "Mayor"), True)
    assert {row.marker: row.cells for row in rows}["15000"] == ("Town 5996", "5996", "Nobody")


def test_a_long_document_is_opened_without_making_all_of_its_blocks(write_docs, monkeypatch):
    folder, made = write_docs(LONG), []
    Scout(folder).documents.view("page.html")
    monkeypatch.setattr(packing, "Block", lambda *fields: made.append(1) or Block(*fields))
    monkeypatch.setattr("citescout.viewer.PART", 1000)
    view = Scout(folder).documents.view("page.html", line=5001)
    assert "2500 is a number." in [each.text for each in view.elements]
    assert len(made) <= 1500


def test_a_long_pdf_is_opened_without_making_all_of_its_boxes(write_docs, monkeypatch):
    pages = [[f"Clause {n}.{k} is about the yard." for k in range(40)] for n in range(100)]
    pages[79][5] = "It is about saffron."
    folder, made = write_docs({"long.pdf": pdf(*pages)}), []
    (hit,) = Scout(folder).search("saffron")
    monkeypatch.setattr(packing, "Box", lambda *fields: made.append(1) or Box(*fields))
    view = Scout(folder).documents.view("long.pdf", hit)
    assert view.page == 80 and {box.page for box in view.boxes} == {80}
    assert 0 < len(made) <= 2200


def test_a_half_typed_word_is_completed_from_the_scope_alone(write_docs):
    files = {"a.md": "Pelican.", "b.md": "Pelican pen.", "c.md": "Pelmets and pensions."}
    (scout := Scout(write_docs(files))).index()
    typed = ["a Pel", "pel ", "pen", "zeb", "p", ""]
    assert list(map(scout.documents.completed, typed)) == ["a pelican", *typed[1:]]
    within = [scout.documents.completed(word, scope="c.md") for word in ("pel", "peli", "pen")]
    assert within == ["pelmets", "peli", "pensions"]


def test_preparing_reports_a_download_and_its_failure(docs, monkeypatch):
    def download(progress):
        progress("Downloading", 0, 90)
        raise EncoderError("Can't download it.")

    jobs = []
    monkeypatch.setattr(local, "cross_encoder", download)
    notices = Scout(docs, ranking="hybrid").documents.prepare(lambda job, *_: jobs.append(job))
    assert {"Indexing", "Downloading"} <= set(jobs)
    assert "Can't download" in " ".join(notices)

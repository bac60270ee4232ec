"""A PDF only says where its words stand. These are the blocks that are made of that."""

import random
import re
import textwrap
from itertools import count

import pytest

from citescout.core import limits
from citescout.documents.formats import read_here
from citescout.documents.formats.pdf import on_progress

FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "M": "Courier"}
WEST = (
    "Each crate is weighed at the gate and then stacked in the north shed, where it stays until "
    "the buyer has paid for it in full. A crate that is left for more than thirty days goes back "
    "to the grower, who pays for its carriage."
)
EAST = (
    "Drivers sign the book when they arrive and again when they leave, and they keep to the "
    "marked lanes at all times. The yard is locked at seven in the evening and nobody may stay "
    "inside it overnight for any reason."
)


def at(x, y, text, font="F", size=10):
    return f"BT /{font} {size} Tf {x} {792 - y} Td ({text}) Tj ET "


def lines(texts, x=60, y=100, **style):
    return [at(x, y + 13 * n, text, **style) for n, text in enumerate(texts)]


def grid(*rows, y=200, indent=0):
    return [
        at(70 + 100 * column + indent * (not n), y + 15 * n, text)
        for n, row in enumerate(rows)
        for column, text in enumerate(row)
        if text != ""
    ]


def rule(y, left=60, right=480):
    return f"{left} {792 - y} m {right} {792 - y} l S "


def read(*pages, catalog=""):
    """Each page is a list of drawing commands."""
    fonts = "".join(f"/{k}<</Type/Font/Subtype/Type1/BaseFont/{v}>>" for k, v in FONTS.items())
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
    ]
    for n, ink in enumerate(map("".join, pages)):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {4 + 2 * n} 0 R"
            f"/Resources<</Font<<{fonts}>>>>>>",
            f"<</Length {len(ink)}>>stream\n{ink}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return read_here("a.pdf", f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode())


def texts(document):
    return [block.text for block in document.blocks]


def headings(block):
    return [label.text for label in block.labels if label.kind == "heading"]


def test_headings_paragraphs_items_and_code():
    page = [
        at(60, 60, "Yard rules", "B", 16),
        at(60, 85, "Crates", "B"),
        *lines(textwrap.wrap(WEST, 90), y=105),
        *lines(["1. Weigh it."], y=160),
        *lines(["- Use the scale."], x=80, y=173),
        *lines(["2. Stack it."], y=186),
        *lines(["if late:", "    send_back"], y=215, font="M"),
    ]
    blocks = read(page).blocks
    assert [(b.kind, b.marker, b.depth, b.text) for b in blocks] == [
        ("paragraph", "", 0, WEST),
        ("item", "1.", 0, "Weigh it."),
        ("item", "-", 1, "Use the scale."),
        ("item", "2.", 0, "Stack it."),
        ("code", "", 0, "if late:\n    send_back"),
    ]
    assert all(headings(block) == ["Yard rules", "Crates"] for block in blocks)


def test_large_text_with_nothing_under_it_is_what_the_page_says():
    page = [*lines(textwrap.wrap(WEST, 90)), at(60, 200, "Closed on Mondays", "B", 20)]
    assert texts(read(page)) == [WEST, "Closed on Mondays"]


def test_each_line_has_its_box():
    document = read([at(60, 100, "First.")], lines(textwrap.wrap(WEST, 90), x=72, y=300))
    block = document.blocks[1]
    assert len(block.boxes) == len(document.text[slice(*block.span)].split("\n")) == 3
    assert [(box.page, box.left, box.top) for box in block.boxes] == [
        (2, 72, 292),
        (2, 72, 305),
        (2, 72, 318),
    ]


@pytest.mark.parametrize("is_stored_across", [False, True])
def test_columns_are_read_one_after_the_other(is_stored_across):
    west, east = lines(textwrap.wrap(WEST, 44)), lines(textwrap.wrap(EAST, 44), x=320)
    across = [line for n in range(9) for line in west[n : n + 1] + east[n : n + 1]]
    assert texts(read(across if is_stored_across else west + east)) == [WEST, EAST]


def test_running_heads_are_in_no_block_and_break_no_sentence():
    def page(number, body):
        return [at(60, 40, "Yard handbook"), *lines(body), at(300, 760, f"Page {number} of 2")]

    start, end = "The gate is opened at six and it is", "shut at seven. Dogs are loose at night."
    document = read(page(1, [start]), page(2, [end]))
    assert [(block.place, block.text) for block in document.blocks] == [
        ("page 1", "The gate is opened at six and it is shut at seven."),
        ("page 2", "Dogs are loose at night."),
    ]
    assert [box.page for box in document.blocks[0].boxes] == [1, 2]
    assert "Yard handbook" in document.text


def test_a_figure_that_differs_on_each_page_is_no_running_foot():
    pages = [[at(60, 300, "Crates."), at(60, 750, f"Total due {n}")] for n in (120, 95, 310)]
    assert texts(read(*pages))[1::2] == ["Total due 120", "Total due 95", "Total due 310"]


def test_the_line_numbers_of_a_transcript_are_not_its_words():
    body = textwrap.wrap(" ".join([WEST, EAST] * 3), 70)
    page = [at(40, 100 + 13 * n, n + 1) + line for n, line in enumerate(lines(body, x=80))]
    assert " ".join(texts(read(page))) == " ".join(body)


def test_the_printed_label_stands_beside_the_position():
    pages = [[at(60, 300, text)] for text in ("Preface.", "Crates.")]
    document = read(*pages, catalog="/PageLabels<</Nums[0<</S/r>>1<</S/D>>]>>")
    assert [block.place for block in document.blocks] == [
        "page 1 (printed i)",
        "page 2 (printed 1)",
    ]


@pytest.mark.parametrize("indent", [0, 40])
def test_an_empty_cell_shifts_no_figure_and_joins_no_rows(indent):
    rows = [["Plan", "Seats", "Price"], ["Gold plus", "", 90], ["", 7, ""], ["Tin", 5, 10]]
    document = read([at(70, 180, "Table 2. Plans"), *grid(*rows, indent=indent)])
    assert texts(document) == [
        "Plan: Gold plus, Price: 90",
        "Seats: 7",
        "Plan: Tin, Seats: 5, Price: 10",
    ]
    assert document.blocks[0].label("caption").text == "Table 2. Plans"
    assert not document.remark


def test_a_wrapped_cell_stays_in_its_row():
    rows = [["Plan", "Seats", "Price"], ["Gold with", 9, 90], ["support"], ["Tin", 5, 10]]
    assert texts(read(grid(*rows)))[0] == "Plan: Gold with support, Seats: 9, Price: 90"


@pytest.mark.parametrize("x", [170, 205], ids=["at the left", "centred"])
def test_a_name_over_several_columns_names_each(x):
    rows = [["Crop", *["Tonnes", "Price"] * 2], ["Rye", 4, 50, 6, 70], ["Oats", 1, 20, 3, 80]]
    page = [at(x, 185, "Spring"), at(x + 200, 185, "Autumn"), *grid(*rows)]
    assert texts(read(page))[0] == (
        "Crop: Rye, Spring Tonnes: 4, Spring Price: 50, Autumn Tonnes: 6, Autumn Price: 70"
    )


def test_a_rule_ends_a_header_that_has_figures_in_it():
    rows = [["Zone", 1, 2, 5], ["North", 40, 55, 90], ["South", 30, 45, 80], ["East", 9, 11, 20]]
    page = [at(170, 186, "Kilos"), *grid(*rows), rule(204)]
    assert read(page).blocks[0].columns[2:] == ("2", "5")


@pytest.mark.parametrize("repeats", [False, True])
def test_a_table_keeps_its_header_over_pages(repeats):
    pick, header = random.Random(0).randint, ["Bolt", "Length", "Load"]
    rows = [[f"B-{n}", pick(10, 99), pick(10, 99)] for n in range(160)]
    pages = [
        [
            *grid(*[header] * (repeats or not n), *rows[20 * n : 20 * n + 20], y=50),
            at(300, 760, n + 1),
        ]
        for n in range(8)
    ]
    blocks = read(*pages).blocks
    assert [b.text for b in blocks] == ["Bolt: {}, Length: {}, Load: {}".format(*r) for r in rows]
    assert (blocks[-1].place, blocks[-1].boxes[0].page) == ("page 8", 8)


def test_one_row_on_the_next_page_keeps_its_header():
    rows = [["Bolt", "Length", "Load"], ["B-1", 10, 20], ["B-2", 30, 40], ["B-3", 50, 60]]
    document = read(grid(*rows[:3], y=700), [*grid(rows[3], y=60), at(70, 120, "That is all.")])
    assert texts(document)[2] == "Bolt: B-3, Length: 50, Load: 60"


def test_another_table_on_the_next_page_has_its_own_header():
    first = grid(["Bolt", "Length", "Load"], ["B-1", 10, 20], ["B-2", 30, 40])
    second = grid(["Nut", "Width", "Price"], ["N-1", 5, 6], ["N-2", 7, 8])
    assert texts(read(first, second))[2] == "Nut: N-1, Width: 5, Price: 6"


def test_a_table_that_is_printed_sideways_is_read_upright():
    table = grid(["Bolt", "Length", "Load"], ["B-1", 10, 20], ["B-2", "", 40], y=400)
    blocks = read(["0 1 -1 0 612 0 cm ", *table]).blocks
    assert blocks[1].text == "Bolt: B-2, Load: 40"
    [box] = blocks[1].boxes
    assert (box.left, box.top) == pytest.approx((242, 511), abs=1)


def test_figures_under_no_names_are_in_doubt():
    document = read(grid(["Rye", 4, 50], ["Oats", "", 20], ["Corn", 3, 80], ["Peas", 2, 60]))
    assert {block.doubt for block in document.blocks} == {"the columns of its table are lost"}
    assert document.remark == "the columns of a table are lost on page 1"


def test_a_long_file_has_time_for_each_part(monkeypatch):
    monkeypatch.setattr(limits, "TIMED_PAGES", 2)
    restarts = []
    token = on_progress.set(lambda: restarts.append(1))
    document = read(
        *(grid(["Bolt", "Length", "Load"], [f"B-{n}", 1, 2], ["X", 3, 4]) for n in range(3))
    )
    on_progress.reset(token)
    assert (len(restarts), texts(document)[4]) == (2, "Bolt: B-2, Length: 1, Load: 2")


@pytest.mark.parametrize("seed", range(12))
def test_however_words_are_strewn_none_is_lost_or_doubled(seed):
    pick, names, pages = random.Random(seed), count(1000), []
    for _ in range(2):
        page, y, xs = [], 150, sorted(pick.sample(range(40, 520, 80), pick.randint(2, 5)))
        for _ in range(pick.randint(5, 22)):
            y, font, size = (
                y + pick.choice([12, 12, 14, 22]),
                pick.choice("FFFBM"),
                pick.choice([8, 10, 10]),
            )
            page += [rule(y + 3, 30, 590)] * (pick.random() < 0.3)
            for x in (x for x in xs if pick.random() < 0.75):
                page.append(at(x, y, f"{pick.choice(['', 'a', 'B'])}{next(names)}", font, size))
        pages.append(page if pick.random() < 0.7 else pick.sample(page, len(page)))
    document, wanted = read(*pages), list(map(str, range(1000, next(names))))
    shown = " ".join(part.text for block in document.blocks for part in (block, *block.labels))
    assert sorted(set(re.findall(r"\d{4}", shown))) == wanted
    lines = (set(re.findall(r"\d{4}", line)) for line in document.text.split("\n"))
    assert sum(map(len, lines)) == len(wanted)  # a name over several columns is in each of them
    for block in document.blocks:
        assert len(block.boxes) == 1 + document.text[slice(*block.span)].count("\n")

"""A row keeps the labels that a person reads it under, and gets none that a person wouldn't."""

import random

import pytest

from citescout.documents.formats import read_here
from citescout.documents.formats.blocks import blocks_of
from citescout.documents.formats.rows import parse_rows
from citescout.documents.formats.writer import Writer
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.grid import Cell, lay_out
from citescout.documents.structure.page import Page
from citescout.documents.structure.rows import table_blocks
from citescout.documents.structure.splitting import split
from citescout.documents.structure.table import tables_of


def cells_of(drawn):
    """Rows end in `/`. One that opens with `*` is bold, and with `!` is marked as a header.

    Each `>` after a cell merges it with one more column.
    """
    return [
        [
            Cell(text.strip(" *!>"), 1, 1 + text.count(">"), "!" in row, "*" in row)
            for text in row.split("|")
        ]
        for row in drawn.split("/")
    ]


def said(block):
    labels = [f"{label.kind} {label.text}" for label in block.labels if label.kind != "header"]
    return " > ".join([*labels, block.text])


def read(drawn):
    grid = lay_out(cells_of(drawn))
    return list(map(said, table_blocks(grid, [Span(n, n + 1) for n in range(len(grid))])))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("|2025||2026| / Area|In|Out|In|Out", "Area, 2025 In, 2025 Out, 2026 In, 2026 Out"),
        ("||2025||2026 / Area|In|Out|In|Out", "Area, 2025 In, 2025 Out, 2026 In, 2026 Out"),
        (
            "Year|2025||2026| / Area|In|Out|In|Out",
            "Year Area, 2025 In, 2025 Out, 2026 In, 2026 Out",
        ),
        (
            "!Area|Price>|Size> / |Low|High|Net|Gross",
            "Area, Price Low, Price High, Size Net, Size Gross",
        ),
        (
            "!Area|Price||Size| / |Low|High|Net|Gross",
            "Area, Price Low, Price High, Size Net, Size Gross",
        ),
        ("!||Year|| / |2026|2025|2024|Change", ", Year 2026, Year 2025, Year 2024, Change"),
        ("!|2026|2025|Rise|Share / |$'000|$'000|%|%", ", 2026 $'000, 2025 $'000, Rise %, Share %"),
        ("!|Sales||| / |A||B| / |x|y|x|y", ", Sales A x, Sales A y, Sales B x, Sales B y"),
        ("Area|Price|Cut|Mass|Age / |$|-|kg|-", "Area, Price $, Cut, Mass kg, Age"),
        ("*Zone|kg>>> / |1|2|5|10", "Zone, kg 1, kg 2, kg 5, kg 10"),
        (
            "Team|2026-01-01|2026-02-01|2026-03-01|Sum",
            "Team, 2026-01-01, 2026-02-01, 2026-03-01, Sum",
        ),
        ("||Q1||Q2 / Area|Jan|Feb|Apr|May", "Area, Jan, Q1 Feb, Apr, Q2 May"),
    ],
)
def test_a_column_is_named_by_every_tier_that_clearly_stands_over_it(header, names):
    (table,) = tables_of(lay_out(cells_of(f"{header} / North|1|2|3|4 / South|5|6|7|8")))
    assert ", ".join(table.columns) == names
    assert [record.cells[0] for record in table.records] == ["North", "South"]


PLANS = "Plan|Price|Seats / Tin|10|5 / Gold|90|50"
SEATS = "Add-on: Backup, Seats: 7, Price: 400"


@pytest.mark.parametrize(
    ("drawn", "last"),
    [
        (f"{PLANS} / / Add-on|Seats|Price / Backup|7|400", SEATS),
        (f"{PLANS} / Add-on|Seats|Price / Backup|7|400", SEATS),
        (f"{PLANS} / *Extra|Free|Pro / Backup|7|400", "Extra: Backup, Free: 7, Pro: 400"),
        (f"{PLANS} / / Team|2025|2026 / Sales|7|400", "Team: Sales, 2025: 7, 2026: 400"),
        (f"{PLANS} / / Who|Desk|Town / Ann|Sales|Leeds", "Who: Ann, Desk: Sales, Town: Leeds"),
        (f"{PLANS} / / 4|red|tall / 5|blue|low", "5, blue, low"),
        (f"Europe / {PLANS} / / Asia / {PLANS}", "caption Asia > Plan: Gold, Price: 90, Seats: 50"),
        (f"Fees / {PLANS} / {PLANS}", "caption Fees > Plan: Gold, Price: 90, Seats: 50"),
        (
            "Bank|Main|Unit|EUR / Holder|Acme|Town|York / / Add-on|Seats|Price / Backup|7|400",
            SEATS,
        ),
        (
            "Account|Main / Balance|500 / Add-on|Seats|Price|Tax / Backup|7|400|0",
            f"{SEATS}, Tax: 0",
        ),
        ("Report|March / Add-on|Seats|Price / Backup|7|400", f"caption Report March > {SEATS}"),
        (
            "Fees (in thousands) / Add-on|Seats|Price / Backup|7|400",
            f"caption Fees > unit in thousands > {SEATS}",
        ),
        ("!(In millions)|2026|2025 / Sales|7|4", "unit In millions > Sales, 2026: 7, 2025: 4"),
        ("!||2026| / |A|B|C / x|1|2|3 / ||2025| / x|4|5|6", "group 2025 > x, A: 4, B: 5, C: 6"),
        ("Name|Pay||Vendor|Owed / Ann|5||Globex|7", "Vendor: Globex, Owed: 7"),
        ("Item|In|Out||Low|High / Rent|1|2||3|4", "Item: Rent, In: 1, Out: 2, Low: 3, High: 4"),
        # Rows of data that have something of a header about them.
        (f"{PLANS} / / Max|n.a.|none / Lead|1|2", "Plan: Lead, Price: 1, Seats: 2"),
        (f"{PLANS} / / Max|Ask us|Ask us / Lead|1|2", "Plan: Lead, Price: 1, Seats: 2"),
        (f"{PLANS} / Max|Custom|Unlimited / Lead|1|2", "Plan: Lead, Price: 1, Seats: 2"),
        (f"{PLANS} / / *Sum|2000|1950 / Lead|1|2", "Plan: Lead, Price: 1, Seats: 2"),
        ("!Plan|Price|Seats / Max|Custom|Unlimited / Lead|1|2", "Plan: Lead, Price: 1, Seats: 2"),
        ("!|Free|Pro / Help|Mail|Phone / Term|Month|Year", "Term, Free: Month, Pro: Year"),
        ("!|Free|Pro / Help|Mail|Phone / Seats|1|9", "Seats, Free: 1, Pro: 9"),
        ("!Key||Use / a|new|Adds / b|old|Drops", "Key: b, old, Use: Drops"),
        ("!Key|Type|Use / Key|Type|Use / a|flag|Adds", "Key: a, Type: flag, Use: Adds"),
        ("!Key|Use / `a`|Adds / `b`|", "Key: `b`"),
        ("!|Old|New / Assets / Cash|1|2", "group Assets > Cash, Old: 1, New: 2"),
        # Nothing shows that these have a header.
        ("!In / a|b|c / d|e|f / Out / g|h|i / j|k|l", "group Out > j, k, l"),
        ("Form:|A7 / Name:|Ann Lee", "Name: Ann Lee"),
        ("Form:|A7|Room:|B / Name:||Town:|York", "Name:, Town: York"),
        ("Tin|10|5 / Gold|90|50", "Gold, 90, 50"),
        ("Owner|Ann / Seats|5", "Seats, 5"),
        ("!|| / Tin|grey|soft / Gold|yellow|dear", "Gold, yellow, dear"),
    ],
)
def test_a_row_stands_under_its_own_tables_labels(drawn, last):
    assert read(drawn)[-1] == last


def test_a_preamble_has_no_header_of_its_own():
    drawn = f"Account|Main|Unit|EUR / Holder|Acme|Branch|Leeds / / {PLANS}"
    assert read(drawn)[:2] == ["Account, Main, Unit, EUR", "Holder, Acme, Branch, Leeds"]


@pytest.mark.parametrize(
    ("body", "groups"),
    [
        ("EU / a|1|2 / b|1|2 / Asia / c|1|2", "EU, EU, Asia"),
        ("a|1|2 / *Asia / b|1|2", ", Asia"),
        ("a|1|2 / Asia / a|3|4", ", Asia"),
        ("a|1|2 / Less: / b|1|2", ", Less:"),
        ("EU>> / a|1|2 / Asia>> / b|1|2", "EU, Asia"),
        ("EU|a|1 / |b|2 / Asia|a|3 / |b|4", "EU, EU, Asia, Asia"),
        ("EU|10|1 / |20|2 / Asia|10|3 / |20|4 / Total||10", "EU, EU, Asia, Asia, "),
        ("EU|a|1 / |b|2 / Asia|a|3 / |b|4 / |Total|10", "EU, EU, Asia, Asia, "),
        ("EU|a|1 / |Total|1 / Asia|a|3 / |Total|3 / |Total|4", "EU, EU, Asia, Asia, "),
        ("EU / a|1|2 / US / b|1|2 / Total EU and US|2|4", "EU, US, "),
        ("EU / |a|1 / Asia / |b|2", "EU, Asia"),
        ("*2026 / In / a|1|2 / Out / a|1|2 / *2025 / In / a|1|2", "2026 In, 2026 Out, 2025 In"),
        (
            "EU / In / a|1|2 / Out / a|1|2 / US / In / a|1|2 / Out / a|1|2",
            "EU In, EU Out, US In, US Out",
        ),
        ("X / In / a|1|2 / Y / In / a|1|2 / X / Out / a|1|2", "X In, Y In, X Out"),
        ("EU / a|1|2 / Asia / b|1|2 / Total|2|4 / c|1|2", "EU, Asia, , "),
        ("EU / a|1|2 / Total|1|2 / Asia / b|1|2 / Total|1|2 / Total|2|4", "EU, EU, Asia, Asia, "),
        ("Costs / a|1|2 / Total costs|1|2 / Margin|3|4", "Costs, Costs, "),
        ("In: / a|1|2 / Net fees|1|2 / b|1|2 / Net gain|1|2", "In:, In:, In:, "),
        ("In / a|1|2 / Out / b|1|2 / *Profit|0|0", "In, Out, "),
        ("In / a|1|2 / Out / b|1|2 / / Profit|0|0", "In, Out, "),
        # A record that lacks its values, a note on the row before, and a sum with no name.
        ("Ann|1|2 / Bob / Cy|3|4", ", , "),
        ("Ann / Bob|Sales|Leeds", ", "),
        ("Ann||x / Bob||y / |Cy|z", ", , "),
        ("a|1|2 / Sold out>> / b|3|4", ", "),
        ("a|1|2 / b|3|4 / |4|6", ", , "),
        ("verbose / retries|3|How many", ", "),
        ("Verbose / Retries|3|How many", ", "),
        ("Verbose / Retries|3|How many / Quiet / Wait|5|How long", ", , , "),
        ("quiet / tries|3|9 / loud / wait|5|9", ", , , "),
        ("Cy / Ann|1|2 / Bob|3|4", ", , "),
        ("Chad / Chile|1|2 / Cuba / Fiji|3|4 / Peru|5|6", ", , , , "),
        ("a|x|1 / b|y|2 / ||spill / c|z|3", ", , , "),
        (
            "Veg / Leek|3|mild / Kale|1|raw / Nuts / Pecan|2|oily / Pine|9|dear",
            "Veg, Veg, Nuts, Nuts",
        ),
        # A first column that is left empty to mean "as above", though no name comes twice.
        (
            "EU|Spain|1 / |Italy|2 / Asia|Laos|3 / |Iran|4 / Africa|Mali|5",
            "EU, EU, Asia, Asia, Africa",
        ),
        ("north|Ann|1 / |Bob|2 / south|Cy|3 / |Di|4", "north, north, south, south"),
        ("EU|a|1 / |b|2 / EU Total||3 / US|c|3 / |d|4 / US Total||7", "EU, EU, , US, US, "),
        # One that is left empty to mean "none", or that may be.
        ("-v|--verbose|Talks / |--force|Overwrites / -q|--quiet|Hushes", ", , "),
        ("-p|--port|80 / |--wait|30 / -r|--tries|3 / |--jobs|4", ", , , "),
        ("ls|list|x / |prune|x / rm|remove|x / |show|x / mv|move|x / |tag|x", ", , , , , "),
        ("Dr|Ann|Sales / |Bob|Legal / Prof|Cy|Sales / |Di|Tax", ", , , "),
        ("F1|Help|x / |About|x / F2|Rename|x / |Move|x / F3|Find|x / |Go|x", ", , , , , "),
        ("A1|Bolt|5 / |Nut|3 / A3|Pin|2", ", , "),
        ("*Net / -p|--port|80 / |--wait|30 / -r|--tries|3", "Net, Net, Net"),
    ],
)
def test_a_row_is_in_the_groups_that_clearly_hold_it(body, groups):
    (table,) = tables_of(lay_out(cells_of(f"!Name|One|Two / {body}")))
    assert ", ".join(" ".join(g.text for g in row.groups) for row in table.records) == groups


def test_a_table_is_a_value_with_its_empty_cells_filled_in_and_its_totals_known():
    drawn = "Sales / Area|Plan|Sum / EU|Tin|1 / |Gold|2 / Total||3 / / a|Estimated"
    (table,) = tables_of(lay_out(cells_of(drawn)))
    assert [(row.cells, row.is_total) for row in table.records] == [
        (("EU", "Tin", "1"), False),
        (("EU", "Gold", "2"), False),
        (("Total", "", "3"), True),
    ]
    assert (table.captions, table.notes) == ([(0, "Sales")], [(6, "a Estimated")])


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("--help", ["--help"]),
        ("--force", ["--verbose", "--force"]),
        ("--dry", ["--verbose", "--dry"]),
        ("--quiet", ["--quiet"]),
        ("--jobs", ["--jobs"]),
        ("Twice", ["--verbose", "--dry", ""]),
    ],
)
def test_a_row_with_no_first_cell_is_shown_with_the_nearest_above_it_that_has_one(name, shown):
    writer = Writer("a.docx")
    body = "|--help|a / -v|--verbose|b / |--force|c / |--dry|d / ||Twice / -q|--quiet|e"
    writer.table(cells_of(f"!Short|Long|Use / {body}"))
    writer.table(cells_of("!Short|Long|Use / |--jobs|f / -x|--exit|g"))
    document = writer.document()
    page = Page(document, document.blocks)
    (row,) = (block for block in page.blocks if name in block.cells)
    assert [block.cells[1] for block in page.with_neighbours(row)] == shown


def test_no_layout_loses_a_cell():
    for seed in range(600):
        draw = random.Random(seed)
        forms = [
            "",
            "",
            "",
            "w{}x",
            "w{}x",
            "{}.5",
            "{}.5",
            "w{}x:",
            "Total w{}x",
            "(w{}x in millions)",
        ]
        numbers = iter(range(100, 999))
        rows = [
            [
                Cell(
                    draw.choice(forms).format(next(numbers)),
                    *(draw.choice([1] * 12 + [2]) for _ in "yx"),
                    *style,
                )
                for _ in range(draw.choice([0, 1, width, width, width]))
            ]
            for width in [draw.randint(1, 6)] * draw.randint(1, 12)
            for style in [(draw.random() < 0.1, draw.random() < 0.2)]
        ]
        (writer := Writer("a.docx")).table(rows)
        document = writer.document()
        shown = " ".join(t for b in document.blocks for t in (b.text, *(x.text for x in b.labels)))
        for cell in (cell for row in lay_out(rows) for cell in row):
            word = cell.text.strip("():")
            assert word in document.text and word in shown, seed
        starts = [block.span.start for block in document.blocks]
        assert starts == sorted(starts), seed


def csv_rows(text):
    return list(map(said, blocks_of(read_here("a.csv", text.encode()))))


@pytest.mark.parametrize(
    ("text", "last"),
    [
        (
            "Name;Price (EUR, net, rounded)\nBolt;1,50\nNut;0,75",
            "Name: Nut, Price (EUR, net, rounded): 0,75",
        ),
        ("Name;Price, net\nBolt;1,50\nNut;0,75", "Name: Nut, Price, net: 0,75"),
        ("id,tags\n1,a;b;c\n2,d;e;f", "id: 2, tags: d;e;f"),
        ("sep=|\r\nName|Note\r\nNut|a, b\r\n", "Name: Nut, Note: a, b"),
        ('Name, Note\nNut, "a, ""b""\n\nc"', 'Name: Nut, Note: a, "b" c'),
        ('Name,Size\nBolt,5" long\nNut,"7 wide\nPin,2', "Name: Pin, Size: 2"),
        (
            "# From the shop, in March\nName,Size\nNut,2",
            "caption From the shop, in March > Name: Nut, Size: 2",
        ),
        ("Name,Use\nBolt,home\nPin,work\nNut,shops, farms", "Nut, shops, farms"),
        (f'id,body\n1,"{"jam " * 40_000}"\n2,Fixed', "id: 2, body: Fixed"),
    ],
    ids=range(9),
)
def test_csv_as_people_save_it(text, last):
    assert csv_rows(text)[-1] == last


def test_each_passage_of_a_long_table_is_found_by_its_columns_and_the_prose_around_it_is_not():
    writer = Writer("a.docx")
    writer.heading(1, "Fees")
    writer.paragraph("Before.")
    writer.table(cells_of(PLANS + " / Lead|1|2" * 200))
    writer.paragraph("After.")
    first, *rows, last = split(writer.document())
    assert (first.text, last.text, last.heading) == ("# Fees\n\nBefore.", "After.", "Fees")
    assert {row.heading for row in rows} == {"Fees > Plan, Price, Seats"}
    assert rows[0].text.startswith("| Plan")


def test_each_table_of_a_csv_file_is_found_by_its_own_columns():
    found = split(read_here("a.csv", b"Plan,Price\nTin,1\n\nDepot,Bays\nLyon,12\n"))
    assert [(p.heading, p.first_line) for p in found] == [("Plan, Price", 1), ("Depot, Bays", 4)]


def test_a_long_csv_file_is_found_and_read_in_part_by_the_labels_of_the_whole():
    records = "".join(f"plan{n},{n},5\n" for n in range(1500))
    text = f"Plan,Price,Seats\nEurope,,\n{records}Asia,,\n{records}\nAdd-on,Seats,Price\n{records}"
    headings = [passage.heading for passage in split(read_here("a.csv", text.encode()))]
    assert list(dict.fromkeys(headings)) == [
        "Europe > Plan, Price, Seats",
        "Asia > Plan, Price, Seats",
        "Add-on, Seats, Price",
    ]
    whole = parse_rows("a.csv", text)
    for row in whole[750::1500]:
        part = parse_rows("a.csv", text, row.span)
        assert row in part and set(part) < set(whole)

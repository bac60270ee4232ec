"""Search small, show whole."""

import pytest

from citescout.evidence.units import Evidence
from citescout.planning.topic import Topic
from tests.evidence.test_shares import CODE, PADDING, PAGE, TABLE, evidence_for

ITEMS = "".join(f"- Option{n} changes how the run behaves in case {n}.\n" for n in range(200))
BODY = "".join(f"    total += weigh(order, factor{n})\n" for n in range(200))


def shown(library, query, *, limit=1500, room=8000, prune=False):
    evidence = Evidence(library)
    found = library.search([query], 1)[0].passage
    evidence.add(found, Topic.of(library, query), limit=limit, room=room, prune=prune)
    assert all(map(library.reader.holds, evidence.passages))
    return [library.reader.excerpt(passage).text for passage in evidence.passages]


@pytest.mark.parametrize(
    ("name", "title", "other"),
    [
        ("a.md", "# Failover\n\n", "# Other\n\nUnrelated."),
        ("a.rst", "Failover\n========\n\n", "Other\n=====\n\nUnrelated."),
        ("a.adoc", "== Failover\n\n", "== Other\n\nUnrelated."),
    ],
)
def test_a_passage_brings_its_whole_section_and_no_other(library_of, name, title, other):
    section = "\n\n".join(["Begin with the replica.", *[PADDING.strip()] * 6, "Promote it last."])
    library = library_of({name: f"{title}{section}\n\n{other}"})
    assert shown(library, "replica", limit=3000) == [section]


def test_a_row_deep_in_a_table_comes_with_its_header(library_of):
    [rows] = shown(library_of({"a.md": TABLE}), "size150")
    assert rows.startswith("| Class | Memory |\n|---|---|\n")
    assert "| size150 | 300 GB, reserved in advance |" in rows


def test_where_room_is_short_a_row_comes_without_the_others(library_of):
    assert shown(library_of({"a.md": TABLE}), "size150", room=200) == [
        "| Class | Memory |\n|---|---|\n| size150 | 300 GB, reserved in advance |"
    ]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_options_deep_in_a_list_come_with_their_lead_in(library_of, gap):
    page = f"# Running\n\n{PADDING}\n\n`acme run` takes these options:{gap}{ITEMS}"
    [options] = shown(library_of({"a.md": page}), "option150")
    assert options.startswith("`acme run` takes these options:\n\n- Option")
    assert "- Option150 " in options


def test_a_function_comes_whole_or_else_with_its_signature(library_of):
    short = "def price(order):\n" + BODY[: BODY.index("factor60")] + "factor60)"
    assert shown(library_of({"a.py": f"{short}\n"}), "factor50") == [f"```\n{short}\n```"]
    [lines] = shown(library_of({"a.py": f"def price(order):\n{BODY}"}), "factor150")
    assert (lines.partition("\n")[0], "factor150" in lines) == ("def price(order):", True)


def test_a_heading_never_stands_alone(library_of):
    page = f"# Quotas\n\n## Defaults\n\nForty for each team.\n\n# Appendix\n\n# End\n\n{PADDING}"
    library = library_of({"a.md": page})
    assert [p.text for p in evidence_for(library, "quotas")] == [
        "## Defaults\n\nForty for each team."
    ]
    assert evidence_for(library, "appendix") == []


def test_pruning_keeps_code_whole_and_under_its_lead_in(library_of):
    assert shown(library_of({"a.md": PAGE}), "acme raise", prune=True) == [f"Run this:\n\n{CODE}"]


def test_the_same_words_under_the_same_heading_are_shown_once(library_of):
    library = library_of({f"v{n}.md": "# Quota\n\nThe quota is 40." for n in (1, 2)})
    assert len(evidence_for(library, "quota")) == 1

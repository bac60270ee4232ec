import re
from itertools import combinations

import pytest

from citescout.core.passage import Passage
from citescout.evidence.consolidation import Finding, consolidate, first_search
from citescout.evidence.planning import plan_variants
from citescout.evidence.previews import numbered
from citescout.evidence.pruning import prune
from citescout.evidence.questions import Topic
from tests.conftest import HANDBOOK

PADDING = "Nothing here concerns anybody at all, and it goes on for a good while. " * 4
CODE = "```sh\nacme quota raise\n\n" + "echo done\n" * 30 + "```"
PAGE = f"{PADDING}\n\nThe quota is 40.\n\n{PADDING}\n\nRun this:\n\n{CODE}\n\n{PADDING}"
TABLE = "# Sizes\n\n| Class | Memory |\n|---|---|\n" + "".join(
    f"| size{n} | {n * 2} GB, reserved in advance |\n" for n in range(200)
)


def evidence_for(library, question, budget=8000):
    queries = [question, *plan_variants(library, question, [question], 2)]
    findings = [Finding(query, first_search(library, question, query)) for query in queries]
    return consolidate(library, question, findings, budget)


def test_pruning_keeps_exact_lines_and_whole_code_blocks(library_of):
    library = library_of({"a.md": PAGE})
    passage = library.reader.lines("a.md")
    pieces = prune(passage, [Topic.of(library, "quota")])
    assert [piece.text for piece in pieces] == ["The quota is 40.", f"Run this:\n\n{CODE}"]
    assert pieces == [library.reader.lines("a.md", p.first_line, p.last_line) for p in pieces]


def test_a_passage_found_by_meaning_alone_is_left_whole(library_of):
    library = library_of({"a.md": PAGE})
    passage = library.reader.lines("a.md")
    assert prune(passage, [Topic.of(library, "limit")]) == [passage]


def test_a_row_deep_in_a_table_comes_with_its_header_and_without_the_others(library_of):
    header, row, *_ = evidence_for(library_of({"a.md": TABLE}), "size150")
    assert (header.first_line, header.text) == (3, "| Class | Memory |\n|---|---|")
    assert row.text.endswith("| size150 | 300 GB, reserved in advance |")
    assert len(row.text) < 250


@pytest.mark.parametrize("budget", [60, 300, 8000])
def test_evidence_fits_its_budget_and_never_overlaps(library_of, budget):
    library = library_of(HANDBOOK | {"a.md": PAGE, "b.md": TABLE})
    evidence = evidence_for(library, "How do I restore a backup, and raise the quota?", budget)
    assert 0 < sum(len(passage.text) for passage in evidence) <= budget
    assert not any(a.overlaps(b) for a, b in combinations(evidence, 2))
    assert all(map(library.reader.holds, evidence))


def test_each_part_gets_its_share(library_of):
    crowd = {f"{n}.md": f"Rotate signing keys in vault {n}, step {n * 7}." for n in range(40)}
    fillers = {f"x{n}.md": f"Invoices, page {n}." for n in range(60)}
    library = library_of(crowd | fillers)
    question = "How do I rotate signing keys in the vault, and which page has invoices?"
    assert not any("Invoices" in p.text for p in first_search(library, question, question))
    assert any("Invoices" in p.text for p in evidence_for(library, question, budget=200))


def test_a_best_passage_brings_the_rest_of_its_section(library_of):
    steps = "\n\n".join([f"Failover begins here. {PADDING}", *[PADDING] * 3, "Promote it last."])
    library = library_of({"a.md": steps + f"\n\n{PADDING}"})
    [found] = library.search(["failover"], 5)
    evidence = consolidate(library, "failover", [Finding("failover", (found.passage,))], 8000)
    assert "Promote it last." in evidence[1].text


def test_picks_are_promoted_but_never_displace_the_best_of_the_question(library_of):
    library, question = library_of(HANDBOOK), "How do I rotate keys?"
    asked = first_search(library, question, question)
    picks = [Passage("billing.txt", n, n, "", f"Line {n}") for n in (1, 2)]
    others = [Finding(f"query {n}", (), tuple(picks)) for n in range(3)]
    evidence = consolidate(library, question, [Finding(question, asked), *others], 8000)
    assert evidence[:2] == [picks[0], asked[0]]


def test_a_path_is_left_out_only_where_the_title_stands_for_it():
    places = [("v1.md", "Keys"), ("v1.md", "Keys > Old"), ("v2.md", "Keys"), ("v1.md", "Keys")]
    shown = numbered(Passage(path, 1, 1, heading, "Text.") for path, heading in places)
    sources = ["v1.md | Keys", "Keys > Old", "v2.md | Keys", "v1.md | Keys"]
    assert re.findall(r'source="(.*)"', shown) == sources

from dataclasses import replace
from itertools import combinations

import pytest

from citescout import Part
from citescout.answers.quoting.quoted_answer import quoted_answer
from citescout.core.passage import Passage
from citescout.evidence.findings import Finding, finding_for, parts_found
from citescout.evidence.rounds import first_round
from citescout.evidence.shares import consolidate
from citescout.planning.question import read_question
from tests.conftest import HANDBOOK

PADDING = "Nothing here concerns anybody at all, and it goes on for a good while. " * 4
CODE = "```sh\nacme quota raise\n\n" + "echo done\n" * 30 + "```"
PAGE = f"{PADDING}\n\nThe quota is 40.\n\n{PADDING}\n\nRun this:\n\n{CODE}\n\n{PADDING}"
TABLE = "# Sizes\n\n| Class | Memory |\n|---|---|\n" + "".join(
    f"| size{n} | {n * 2} GB, reserved in advance |\n" for n in range(200)
)


def found_for(library, query):
    return finding_for(library, read_question(query), query).passages


def findings_for(library, asked, wanted=()):
    question = read_question(asked)
    first = finding_for(library, question, question.query)
    planned = first_round(library, question, first, wanted, 6)
    return [
        replace(finding_for(library, question, query), is_part=query in planned.parts)
        for query in planned.queries
    ]


def evidence_for(library, question, budget=8000):
    return consolidate(library, findings_for(library, question), budget)


def quoted(library, asked):
    findings = findings_for(library, asked)
    evidence = consolidate(library, findings, 8000)
    return quoted_answer(library, read_question(asked), evidence, findings)


def size(evidence):
    return sum(len(passage.text) for passage in evidence)


@pytest.mark.parametrize("budget", [60, 300, 8000])
def test_evidence_fits_its_budget_and_never_overlaps(library_of, budget):
    library = library_of(HANDBOOK | {"a.md": PAGE, "b.md": TABLE})
    evidence = evidence_for(library, "How do I restore a backup, and raise the quota?", budget)
    assert 0 < size(evidence) <= budget
    assert not any(a.overlaps(b) for a, b in combinations(evidence, 2))
    assert all(map(library.reader.holds, evidence))


def test_each_part_gets_its_share(library_of):
    crowd = {f"{n}.md": f"Rotate signing keys in vault {n}, step {n * 7}." for n in range(40)}
    fillers = {f"x{n}.md": f"Invoices, page {n}." for n in range(60)}
    library = library_of(crowd | fillers)
    question = "How do I rotate signing keys in the vault, and which page has invoices?"
    assert not any("Invoices" in p.text for p in found_for(library, question))
    assert any("Invoices" in p.text for p in evidence_for(library, question, budget=200))


def test_five_parts_each_get_their_best_before_any_gets_a_second(library_of):
    topics = ["mint tokens", "purge caches", "renew licences", "export ledgers", "pause queues"]
    pages = {f"{t}{n}.md": f"# {t} {n}\n\nTo {t}: {PADDING * 3}" for t in topics for n in range(4)}
    question = f"How do I {', '.join(topics[:-1])}, and {topics[-1]}?"
    evidence = evidence_for(library_of(pages), question)
    assert [passage.path[:-4] for passage in evidence[:5]] == topics


def test_an_easy_question_leaves_budget_unused_where_tokens_count(library_of):
    pages = {f"{n}.md": f"Disk {n} is full. {PADDING}" for n in range(40)}
    library = library_of(pages | {"quota.md": "The disk quota is 40."})
    findings = findings_for(library, "What is the disk quota?")
    assert size(consolidate(library, findings, 4000)) > 3600
    assert size(consolidate(library, findings, 4000, thrifty=True)) < 2000


def test_picks_replace_the_other_hits_but_never_the_best_of_the_question(library_of):
    library, question = library_of(HANDBOOK), "How do I rotate keys?"
    asked, pick = found_for(library, question), library.reader.lines("billing.txt")
    assert len(asked) > 1
    assert consolidate(library, [Finding(question, asked, (pick,))], 8000) == [pick, asked[0]]


def test_a_part_that_a_searcher_declined_shows_nothing_and_is_not_found(library_of):
    library = library_of(HANDBOOK)
    keys, backups = (found_for(library, query) for query in ("rotate keys", "backups"))
    findings = [
        Finding("rotate keys and encrypt backups", keys),
        Finding("rotate keys", keys, is_part=True, probability=0.9),
        Finding("encrypt backups", backups, is_part=True, declined=True),
    ]
    assert {passage.path for passage in consolidate(library, findings, 8000)} == {keys[0].path}
    assert parts_found(library, findings) == [
        Part("rotate keys", True),
        Part("encrypt backups", False),
    ]


def test_what_has_been_shown_is_not_given_again(library_of):
    library = library_of(HANDBOOK)
    findings = findings_for(library, "How do I rotate keys?")
    first, *rest = consolidate(library, findings, 8000)
    assert consolidate(library, findings, 8000, shown=[first]) == rest


def test_a_passage_whose_file_has_gone_is_kept_as_it_was_found(library_of):
    gone = Passage("gone.md", 1, 1, "", "The quota is 40.")
    assert consolidate(library_of(HANDBOOK), [Finding("quota", (gone,))], 8000) == [gone]

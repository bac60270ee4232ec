import json
import threading
from pathlib import Path

import pytest

from citescout import CitescoutError, Scout
from citescout.agents.describer import parse_reply
from citescout.cli.main import main
from tests.support.checks import SONNET
from tests.support.script import Fault, Reply, by_role


def describe(request):
    if "Invoices" in request.question:
        return Reply("Description: When remittances fall due.\nKeywords: bills, accounts payable")
    return Reply("Description: Part of a handbook.\nKeywords: handbook")


@pytest.fixture
def augment(docs, provider, capsys):
    provider.script = by_role(describer=describe)

    def augment(*arguments, expect=0):
        status = main(["augment", "--docs", "docs", "--json", *arguments])
        output = capsys.readouterr()
        assert status == expect, output.err
        return json.loads(output.out or "{}") | {"stderr": output.err}

    return augment


def paths_for(query):
    return [passage.path for passage in Scout("docs").search(query)]


def test_metadata_is_searched_and_previewed_but_never_quoted(augment, provider):
    assert paths_for("remittances") == []
    result = augment()
    assert (result["described"], result["usage"]["total_tokens"]) == (3, provider.billed())
    assert paths_for("remittances") == ["billing.txt"]
    assert (
        "remittances" not in Scout("docs", "none").ask("When is payment of remittances due?").text
    )
    Scout("docs", SONNET, effort="high").ask("bills")
    assert "[described as: When remittances fall due.]" in str(provider.requests("searcher"))
    assert "remittances" not in str(provider.requests("coordinator")[-1].parts)
    rows = [json.loads(line) for line in Path(result["file"]).read_text().splitlines()]
    assert {(row["format"], row["model"]) for row in rows} == {(1, SONNET)}


def test_only_what_changed_is_described_again(augment, write_docs):
    augment()
    assert augment()["described"] == 0
    write_docs({"billing.txt": "Everything is free now."})
    assert paths_for("remittances") == [], "metadata for the old content is no longer used"
    result = augment()
    assert (result["described"], result["unchanged"]) == (1, 2)


def test_each_passage_can_be_described(augment):
    assert augment("--passages")["described"] == Scout("docs").index().passages
    assert paths_for("remittances") == ["billing.txt"]


def test_calls_run_in_parallel(augment, provider):
    barrier = threading.Barrier(3, timeout=20)
    provider.script = lambda request: (barrier.wait(), describe(request))[1]
    assert augment()["described"] == 3


def test_the_cost_is_held_when_replies_outrun_the_estimate(augment, provider, write_docs):
    write_docs({f"{n}.md": f"Page {n}." for n in range(20)})
    provider.script = lambda request: Reply(describe(request).text + ", more" * 2000)
    result = augment("--max-cost", "0.06", expect=1)
    assert 0.04 < result["usage"]["cost"] <= 0.06
    assert "could pass --max-cost" in result["stderr"]


def test_the_same_error_again_and_again_stops_the_run(augment, provider, write_docs):
    write_docs({f"{n}.md": f"Page {n}." for n in range(20)})
    provider.script = lambda request: Fault(400)
    assert "keeps failing" in augment("--concurrency", "1", expect=1)["stderr"]
    assert len(provider.requests()) == 5


def test_a_path_that_matches_nothing_is_an_error(augment):
    assert "No document matches nope" in augment("--path", "nope", expect=2)["stderr"]


def test_the_estimate_comes_first_and_can_stop_the_run(augment, provider):
    estimate = augment("--dry-run")
    assert "over $1e-06" in augment("--max-cost", "0.000001", expect=1)["stderr"]
    assert provider.requests() == []
    usage = augment()["usage"]
    assert 0 < usage["total_tokens"] <= estimate["tokens"]
    assert 0 < usage["cost"] <= estimate["cost"]


def test_a_run_that_fails_midway_resumes(augment, provider):
    provider.script = by_role(describer=[describe, *[Fault(500)] * 3])
    failed = augment("--concurrency", "1", expect=1)
    assert (failed["described"], len(provider.requests())) == (1, 4)
    assert "HTTP 500" in failed["stderr"]
    with Path(failed["file"]).open("a") as file:
        file.write('{"format": 1, "filen')  # as a crash would leave it
    provider.script = describe
    assert augment()["described"] == 2
    assert augment()["unchanged"] == 3
    assert "Can't read line 2 of" in Scout("docs").index().notices[0]


def test_metadata_of_a_later_format_is_refused(augment):
    Path(augment()["file"]).write_text('{"format": 2}\n')
    with pytest.raises(CitescoutError, match="Upgrade citescout"):
        Scout("docs").index()


ROWS = [
    {"filename": "billing.txt", "keywords": ["remittances"], "description": "Bills."},
    {"filename": "C:\\docs\\security\\keys.md", "keywords": "tokens, credentials"},
    {"filename": "backups.md", "description": "Snapshots."},
    {"filename": "gone.md", "keywords": []},
]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS, indent=2),
        "".join(json.dumps(row, indent=2) for row in ROWS),
    ],
    ids=["lines", "array", "concatenated"],
)
def test_existing_metadata_is_imported(augment, text):
    Path("meta.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    result = augment("--import", "meta.json")
    assert result["imported"] == 3
    assert "gone.md is not one of the documents" in result["stderr"]
    found = [paths_for(word)[0] for word in ("remittances", "credentials", "snapshots")]
    assert found == ["billing.txt", "security/keys.md", "operations/backups.md"]


@pytest.mark.parametrize("second", ['{"filename": ', '{"keywords": []}', "7"])
def test_a_bad_row_is_named_and_nothing_is_imported(augment, second):
    Path("meta.json").write_text(f"{json.dumps(ROWS[0])}\n{second}")
    assert "meta.json, line 2" in augment("--import", "meta.json", expect=2)["stderr"]
    assert paths_for("remittances") == []


def test_a_reply_as_a_weak_model_writes_it():
    reply = (
        "Sure!\n**Keywords:**\n- bills\n- 'dues'\n- bills\n\nHope it helps\n**Description:** Bills."
    )
    assert parse_reply(reply) == (["bills", "dues"], "Bills.")

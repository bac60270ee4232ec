import io
import json
from pathlib import Path

import pytest
from rich.console import Console

from citescout import Citation, Claim
from citescout.cli.main import create_parser, main
from citescout.cli.verdicts import verdicts
from citescout.core.errors import EncoderError
from citescout.documents.folder import Folder

TRUE, FALSE = "Payment is due in 30 days.", "Backups are kept for 53 days."


@pytest.fixture
def check(docs, capsys):
    def check(*arguments):
        return main(["check", *arguments, "--docs", "docs"]), capsys.readouterr()

    return check


def test_a_false_claim_fails_with_its_line_its_reason_and_its_source(check):
    Path("reply.md").write_text(f"# Reply\n\n{TRUE}\n\n{FALSE}\n")
    status, output = check("reply.md")
    assert status == 1
    assert [" ".join(line.split()) for line in output.out.splitlines()] == [
        f"3 supported {TRUE}",
        "billing.txt:2",
        f"5 contradicted {FALSE}",
        "the source says 35 days, not 53 days",
        "operations/backups.md:9 Backups are kept for 35 days, then",
        "deleted.",
        "",
        "2 claims: 1 supported, 1 contradicted",
    ]


def test_a_source_that_the_reason_quotes_is_not_shown_twice(capsys):
    cited = Citation(1, "billing.txt", 2, 2, TRUE)
    claim = Claim("Pay at once.", "contradicted", [cited], f'the source says otherwise: "{TRUE}"')
    Console(width=100).print(verdicts([claim], Folder([Path()])))
    shown = capsys.readouterr().out
    assert shown.count(TRUE) == 1
    assert "billing.txt:2" in shown


def test_standard_input_gives_json_and_unclear_passes(check, monkeypatch):
    text = f"{TRUE}\r\nInvoices go out monthly.".encode("utf-16")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text)))
    status, output = check("-", "--json")
    claims = json.loads(output.out)["claims"]
    assert (status, [claim["verdict"] for claim in claims]) == (0, ["supported", "unclear"])
    assert claims[0]["citations"][0]["quote"] == TRUE


def test_without_the_model_that_was_asked_for_nothing_passes(check, monkeypatch):
    def fail(progress):
        raise EncoderError("Can't download it.")

    monkeypatch.setattr("citescout.ranking.encoders.local.entailment", fail)
    monkeypatch.delenv("CITESCOUT_ENTAILMENT")
    Path("reply.md").write_text("Invoices are not sent on the first of each month.")
    status, output = check("reply.md")
    assert (status, output.out) == (1, "")
    assert output.err.startswith("error: The claims were not judged. Can't download it.")
    assert check("reply.md", "--no-entailment")[0] == 0


def test_a_claim_that_is_beyond_the_model_does_not_pass(check, docs, monkeypatch):
    monkeypatch.delenv("CITESCOUT_ENTAILMENT")
    (docs / "rollen.md").write_text("Die Gäste dürfen die Projekte nicht löschen.", "utf-8")
    Path("reply.md").write_text(f"{TRUE}\n\nDie Gäste dürfen die Projekte auch löschen.", "utf-8")
    status, output = check("reply.md")
    assert status == 1
    assert output.err == "warning: Line 3 was not judged: only English can be judged.\n"
    assert check("reply.md", "--no-entailment")[0] == 0


def test_a_file_among_the_docs_cannot_support_itself(check, docs):
    (docs / "README.md").write_text(FALSE)
    assert check("docs/README.md")[0] == 1


def test_a_text_without_claims_says_so(check):
    Path("empty.md").write_text("# Title\n")
    status, output = check("empty.md")
    assert (status, output.out) == (0, "")
    assert "makes no claim" in output.err


@pytest.mark.parametrize("name", ["missing.md", "docs", "picture.png"])
def test_an_unreadable_file_is_bad_usage_and_not_a_failed_claim(check, name):
    Path("picture.png").write_bytes(bytes(range(256)) * 4)
    status, output = check(name)
    assert status == 2
    assert output.err.startswith(f"error: Can't read {name}")


def test_the_text_cannot_drive_the_terminal(check):
    Path("reply.md").write_text("Payment is [bold]due\x1b[2J soon.")
    output = check("reply.md")[1].out
    assert "[bold]due" in output
    assert "\x1b" not in output


@pytest.mark.parametrize("command", ["check", "ask"])
def test_a_flag_turns_the_model_off(command):
    assert create_parser().parse_args([command, "x"]).entailment is None
    assert create_parser().parse_args([command, "x", "--no-entailment"]).entailment is False

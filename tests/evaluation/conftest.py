import json

import pytest

from citescout.cli.main import main
from tests.support.checks import QUESTION

ROWS = [
    {
        "id": "keys",
        "question": QUESTION,
        "gold": [{"path": "security/keys.md", "lines": [8, 8]}],
        "answer": "24 hours",
    },
    {
        "id": "backups",
        "question": "For how many days are backups kept?",
        "gold": [{"path": "operations/backups.md"}],
        "answer": "35 days",
    },
    {"id": "moon", "question": "Which zebra juggles?", "answerable": False},
]


@pytest.fixture
def write_rows(tmp_path, docs):
    def write(rows):
        (tmp_path / "q.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    write(ROWS)
    return write


@pytest.fixture
def cli(capsys):
    def run(*arguments, expect=0):
        status = main(["eval", *map(str, arguments)])
        output = capsys.readouterr()
        assert status == expect, output.err
        return output

    return run


@pytest.fixture
def evaluate(cli, write_rows):
    """The summary of a run on the handbook, with its arms by name."""

    def run(arms, *arguments, expect=0):
        output = cli(
            "q.jsonl", "--docs", "docs", "--json", "--arms", arms, *arguments, expect=expect
        )
        summary = json.loads(output.out)
        for arm in summary["arms"]:
            summary[arm["name"]] = arm | {name: m["mean"] for name, m in arm["metrics"].items()}
        return summary | {"err": output.err}

    return run

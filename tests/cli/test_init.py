import json
from pathlib import Path

from citescout import Scout
from citescout.cli.main import main

ROOT = Path(__file__).parents[2]


def test_init_writes_what_studio_and_the_settings_need(docs):
    assert main(["init"]) == 0
    ours = json.loads((ROOT / "langgraph.json").read_text())
    assert json.loads(Path("langgraph.json").read_text()) == ours
    assert Scout().search("invoices")[0].path == "billing.txt"


def test_init_overwrites_nothing(capsys):
    Path("site").mkdir()
    Path("site/citescout.toml").write_text("mine")
    assert main(["init", "site"]) == 0
    assert Path("site/citescout.toml").read_text() == "mine"
    assert Path("site/langgraph.json").exists()
    assert "Kept site/citescout.toml" in capsys.readouterr().out


def test_the_server_is_not_told_to_take_a_found_dotenv():
    assert main(["init"]) == 0
    assert "env" not in json.loads(Path("langgraph.json").read_text())

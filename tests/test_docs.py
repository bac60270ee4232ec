"""The manual agrees with the product."""

import re
import shlex
from pathlib import Path

import pytest

from citescout import Scout
from citescout.cli.main import create_parser
from scripts.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize(
    "example",
    [
        example
        for page in (
            "README.md",
            "docs/python.md",
            "docs/evidence.md",
            "docs/building.md",
            "docs/scopes.md",
        )
        for example in blocks(ROOT / page, "python")
    ],
)
def test_python_examples_run(example, docs, capsys):
    exec(example, {})
    assert "35 days" in capsys.readouterr().out


def test_settings_examples_load(docs):
    Path("README.md").write_text("Hello.")
    Path("citescout.toml").write_text("\n".join(blocks(ROOT / "docs/settings.md", "toml")))
    assert Scout().search("hello")[0].path.endswith("README.md")


def test_every_command_shown_is_one_that_exists():
    shown = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
    commands = re.findall(r"^citescout (.+)", shown, re.MULTILINE)
    assert len(commands) > 10
    for command in commands:
        create_parser().parse_args(shlex.split(command, comments=True))


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose)
        for name, anchor in links:
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference(), "Run `make reference`."


@pytest.mark.usefixtures("encoders")
def test_the_readmes_question_is_answered():
    question = re.search(r"^Q \?= (.+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    answer = Scout(ROOT / "docs", ranking="hybrid").ask(question)
    assert (answer.status, answer.warnings) == ("answered", [])
    assert answer.citations[0].path == "citations.md"

"""The manual agrees with the product."""

import dataclasses
import re
import subprocess
from importlib.util import find_spec

import pytest
from markdown_it import MarkdownIt

import citescout
from scripts.reference import reference
from tests.support.manual import PAGES, ROOT, Reader, pages_to_run, shows

MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def anchors(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    titles = [tokens[n + 1].content for n, t in enumerate(tokens) if t.type == "heading_open"]
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def links(page):
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        for token in block.children or ():
            if token.type in ("link_open", "image"):
                yield token.attrs.get("href") or token.attrs["src"]


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", pages_to_run(with_servers=False))
def test_every_snippet_runs(page, request):
    Reader(request).follow(page)


@pytest.mark.parametrize(
    "snippet",
    [
        "```sh\ncitescout ask --docs nowhere Why\n```",
        "```sh\nrm -r handbook\n```",
        "```console\n$ citescout read account/billing.md:1 --docs handbook\n1 # Plans\n```",
        "```python\nprint(1)\n```\n```text\n2\n```",
        "```toml\nefort = 'low'\n```",
        "```json title=unused.json\n{}\n```",
        "```ruby\nputs 1\n```",
        "    citescout status",
    ],
)
def test_a_snippet_that_is_wrong_or_cannot_be_run_fails(snippet, request, tmp_path):
    (page := tmp_path / "page.md").write_text(snippet)
    reader = Reader(request)
    with pytest.raises((AssertionError, pytest.fail.Exception, citescout.UsageError)):
        reader.follow(page)


def test_the_first_question_that_a_newcomer_sees_is_answered_whole(request, tmp_path):
    (page := tmp_path / "page.md").write_text(
        "```console\n$ make ask\n...\n[1] check.md\n...\n[2] install.md\n...\nanswered\n...\n```"
    )
    Reader(request).follow(page)


def test_only_an_ellipsis_stands_for_output_that_is_not_shown():
    assert shows("a\n...\nd", "a  \nb\nc\nd\n")
    assert not shows("a\nd", "a\nb\nd")
    assert not shows("a", "a\nb")


def test_links_lead_somewhere():
    local = [(link, page) for page in PAGES for link in links(page) if "://" not in link]
    assert len(local) > 50
    assert [(page.name, link) for link, page in local if not leads_somewhere(link, page)] == []


def test_the_pages_that_the_code_names_exist():
    files = [ROOT / "Makefile", ROOT / "pyproject.toml", *(ROOT / "prompts").glob("*.md")]
    for folder in ("src", "agents", "graphs", "middleware", "examples", "benchmarks", "scripts"):
        files += (ROOT / folder).rglob("*.py")
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    named = re.findall(r"(?<![\w/`])docs/[\w-]+\.md(?:#[\w-]+)?", text)
    assert named
    assert [link for link in named if not leads_somewhere(link, PAGES[0])] == []


def test_the_benchmarks_and_targets_that_are_named_exist():
    modules = set(re.findall(r"python -m (benchmarks\.\w+)", MANUAL))
    assert modules
    assert [module for module in modules if not find_spec(module)] == []
    targets = set(re.findall(r"`make ([a-z-]+)", MANUAL))
    subprocess.run(["make", "-sn", "-C", ROOT, *targets], check=True, stdout=subprocess.DEVNULL)


def test_every_public_name_is_in_the_manual():
    results = (citescout.Answer, citescout.Citation, citescout.Claim, citescout.Usage)
    names = [
        *citescout.__all__,
        *(name for name in vars(citescout.Scout) if not name.startswith("_")),
        *(field.name for result in results for field in dataclasses.fields(result)),
    ]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", MANUAL)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES[2:]} <= set(links(PAGES[0]))


def test_the_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == reference(), "Run `make reference`."

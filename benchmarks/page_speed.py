"""What the page adds to a search, whether people get their own answers, and how long files open.

    python -m benchmarks.page_speed SETS/aws-docs

Requests go over loopback. Answers are quotations, so no language model is called.
"""

import argparse
import html
import json
import os
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx
from playwright.sync_api import expect

from citescout import Scout
from citescout.serving.page import Visitor, create_app
from scripts.browsing import chromium, serving
from tests.serving.page.browser import workbook
from tests.support.samples import pdf

PEOPLE = 10


def timed(call, *arguments, **options):
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def hits(scout, queries):
    """By turns, so that both meet the same load. In the browser, from the key to the hits."""
    own, served, shown = [], [], []
    with serving(create_app(scout)) as url, chromium() as browser:
        page, client = browser.new_page(), httpx.Client(base_url=url, trust_env=False)
        page.goto(f"{url}search")
        expect(page.locator("[data-running]")).to_have_count(0)
        for query in queries:
            scout.search(query, ranking="keyword")  # or the first of the three would be the slowest
            own.append(timed(scout.search, query, ranking="keyword"))
            sent = {"q": query, "part": 1, "typing": 1}
            served.append(timed(lambda: client.get("search", params=sent).raise_for_status()))  # noqa: B023
            shown.append(page.evaluate(TYPING, query) / 1000)
    print(f"Keyword hits, median of {len(queries)} queries")
    for name, times in (("Scout.search", own), ("over HTTP", served), ("in Chromium", shown)):
        print(f"  {name:14}{median(times) * 1000:6.0f} ms  {median(times) / median(own):.2f}x")


TYPING = """query => new Promise(resolve => {
    const box = document.querySelector("[type=search]"), began = performance.now();
    box.value = query;
    box.dispatchEvent(new Event("input", {bubbles: true}));
    new MutationObserver(() => box.form.ariaBusy || resolve(performance.now() - began))
        .observe(box.form, {attributes: true});
})"""


def people(scout, questions):
    """An answer is someone's own if it is the one that their question gets when asked alone."""
    asked = {}
    while len(asked) < PEOPLE:  # whose answers all differ, or a mix-up could go unseen
        asked[scout.ask(questions[0]).text], *questions = questions
    alone, questions = list(asked), list(asked.values())
    app = create_app(scout, visitor=lambda request: Visitor(request.headers["user"], ["**"]))

    def ask(number):
        started, headers = time.perf_counter(), {"User": f"person-{number}"}
        with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=600) as client:
            shown = client.post("ask", json={"job": "1", "question": questions[number]}).text
            while "data-running" in shown:
                seen = re.search(r'data-version="(\d+)"', shown)[1]
                shown = client.get("job", params={"id": "1", "after": seen}).text or shown
            seconds, listed = time.perf_counter() - started, client.get("threads").text
        answer = re.search(r'data-text="([^"]*)"', shown)
        is_own = bool(answer) and html.unescape(answer[1]).startswith(alone[number])
        return is_own and listed.count("<li>") == 1, seconds

    with serving(app) as url, ThreadPoolExecutor(len(questions)) as pool:
        are_own, seconds = zip(*pool.map(ask, range(len(questions))), strict=True)
    print(f"{len(questions)} people at once")
    print(f"  {sum(are_own)} got their own answer and only their own thread")
    print(f"  median {median(seconds):.1f} s, slowest {max(seconds):.1f} s")


def opening(folder):
    """From a click on a search's hit until the quote is in sight, on a server that is new."""
    folder.mkdir()
    for size, rows, pages in (("small", 300, 3), ("large", 100_000, 1000)):
        table = [("Item", "Shelf", "Owner", "Crates")]
        table += [(f"Part {n}", f"Aisle {n % 9}", f"Team {n % 31}", n * 3) for n in range(rows)]
        leaves = [[f"Clause {n}.{k} is about the yard." for k in range(40)] for n in range(pages)]
        table[-50], leaves[-1][5] = ("Saffron", "Aisle 1", "Team 1", 1), "It is about saffron."
        (folder / f"{size}.xlsx").write_bytes(workbook(table))
        (folder / f"{size}.csv").write_text("\n".join(",".join(map(str, row)) for row in table))
        (folder / f"{size}.pdf").write_bytes(pdf(*leaves))
    Scout(folder, "none", ranking="keyword").index()
    print("Opening a quote: the first time, and the median of five more")
    with (
        serving(create_app(Scout(folder, "none", ranking="keyword"))) as url,
        chromium() as browser,
    ):
        (page := browser.new_page()).goto(f"{url}search?q=saffron")
        for file in sorted(folder.iterdir(), key=lambda file: (file.suffix, file.stat().st_size)):
            first, *later = (page.evaluate(CLICKING, file.name) for _ in range(6))
            print(f"  {file.name:12}{first:6.0f} ms {median(later):6.0f} ms")


CLICKING = """async name => {
    document.querySelector("[data-do=close]")?.click();
    const began = performance.now();
    [...document.querySelectorAll(".hits a")].find(hit => hit.text.includes(name)).click();
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector("tr.marked, .leaf:has(rect) img"));
    return performance.now() - began;
}"""


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("set", type=Path, help="a folder with corpus/ and questions.jsonl")
    parser.add_argument("--queries", type=int, default=50, metavar="N")
    parser.add_argument("--ranking", default="hybrid", help="for the questions")
    options = parser.parse_args()
    lines = (options.set / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line)["question"] for line in lines]
    expect.set_options(timeout=600_000)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CITESCOUT_HOME"] = scratch
        scout = Scout(options.set / "corpus", "none", ranking=options.ranking)
        scout.documents.prepare()
        hits(scout, questions[: options.queries])
        people(scout, questions)
        opening(Path(scratch, "long"))


if __name__ == "__main__":
    main()

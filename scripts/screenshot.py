"""Takes the README's picture of the page again: `python -m scripts.screenshot`.

The documents are the shipped set's, some of them printed as one PDF. The answers are real, and no
language model is used.
"""

import os
import shutil
import tempfile
from pathlib import Path

from markdown_it import MarkdownIt
from playwright.sync_api import expect

from citescout import Scout
from citescout.serving.page import create_app
from scripts.browsing import chromium, serving

ROOT = Path(__file__).parents[1]
PRINTED = ("account/plans.md", "account/billing.md", "operations/regions.md")
EARLIER = ("Is the order of events guaranteed?", "How do I verify a signature?")
QUESTION = "How do I rotate an API key, and when are invoices due?"
PRINT_STYLE = """<style>
    @page { size: A5; margin: 14mm }
    body { font: 9.5pt/1.45 serif }
    h1 { font: bold 15pt sans-serif } h2 { font: bold 10.5pt sans-serif; margin-bottom: -4pt }
    table { width: 100%; font: inherit; border-collapse: collapse }
    th, td { padding: 2pt 6pt 2pt 0; border-bottom: 0.5pt solid #999; text-align: left }
</style>"""


def main():
    expect.set_options(timeout=600_000)  # the first run downloads the encoders
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        os.environ["CITESCOUT_HOME"] = scratch
        folder = shutil.copytree(ROOT / "evalsets/quillfeed/corpus", Path(scratch, "Handbook"))
        page = browser.new_page(viewport={"width": 1500, "height": 730}, device_scale_factor=1.5)
        print_as_one(page, [folder / name for name in PRINTED], folder / "account/terms.pdf")
        with serving(create_app(Scout(folder, "none"))) as url:
            for question in (*EARLIER, QUESTION):
                page.goto(url)
                page.get_by_label("Your question").fill(question)
                page.keyboard.press("Enter")
                expect(page.locator(".checked")).to_be_visible()
            page.locator(".searched summary").click()
            page.locator("a.mark[aria-label$='.pdf']").last.click()
            expect(page.locator(".pdf:not([aria-busy]) img").first).to_be_visible()
            page.mouse.move(0, 0)
            page.evaluate("document.activeElement.blur()")
            page.screenshot(path=ROOT / "assets/page.png")


def print_as_one(page, files, pdf):
    text = "\n\n".join(file.read_text(encoding="utf-8") for file in files)
    page.set_content(PRINT_STYLE + MarkdownIt().enable("table").render(text))
    page.pdf(path=pdf, prefer_css_page_size=True)
    for file in files:
        file.unlink()


if __name__ == "__main__":
    main()

"""In a browser: each kind of document beside its answer."""

import pytest
from playwright.sync_api import expect

from tests.serving.page.browser import MARKUP, ask, open_source
from tests.support.script import Reply, by_role

pytestmark = pytest.mark.page

INK_UNDER_THE_BOX = """async leaf => {
    const [picture, box] = [leaf.querySelector("img"), leaf.querySelector("rect:last-child")];
    const [whole, own] = [picture.getBoundingClientRect(), box.getBoundingClientRect()];
    const canvas = new OffscreenCanvas(whole.width, whole.height).getContext("2d");
    canvas.drawImage(picture, 0, 0, whole.width, whole.height);
    const ink = (down) => canvas
        .getImageData(own.x - whole.x, own.y - whole.y + down, own.width, own.height)
        .data.filter(shade => shade < 160).length;
    return [ink(0), ink(own.height)];
}"""


def test_prose_is_a_readable_page_with_the_quote_marked(page):
    pane = open_source(page, "How long are database backups kept?")
    expect(pane.locator("mark")).to_contain_text("Database backups are kept for 35 days")
    expect(pane.get_by_role("heading", level=4)).to_have_text(["Retention", "Restoring"])
    expect(pane.get_by_role("listitem")).to_have_text(
        ["1.Stop the service.", "2.Run acme restore."]
    )
    expect(pane.get_by_role("cell")).to_have_text(["Starter", "50 GB"])
    expect(pane.locator("pre")).to_have_text("acme restore --id 42")

    open_source(page, "Where are bicycles parked?")
    expect(pane.locator("li mark")).to_contain_text("in the basement")

    open_source(page, "How long does parental leave last?")
    expect(pane.locator("mark")).to_contain_text("sixteen weeks")
    expect(pane.get_by_role("cell")).to_have_text(["Country", "Weeks", "Norway", "49"])


def test_a_pdf_is_its_real_page_with_a_box_on_the_quote(page, shelf):
    drawn = []
    page.on("request", lambda sent: "picture" in sent.url and drawn.append(sent.url))
    pane = open_source(page, "When does the night ferry leave?")
    expect(pane.get_by_alt_text("Page 27")).to_be_in_viewport()
    expect(pane.locator("rect").last).to_be_in_viewport()
    leaf = pane.locator(".leaf").nth(26)
    under, below = leaf.evaluate(INK_UNDER_THE_BOX)
    assert (under > 100, below) == (True, 0)

    pane.get_by_label("Next page").click()
    expect(number := pane.get_by_role("spinbutton")).to_have_value("28")
    number.fill("3")
    number.press("Enter")
    expect(pane.get_by_alt_text("Page 3", exact=True)).to_be_in_viewport()
    assert "page=27" in drawn[0]
    assert not any("page=15" in url for url in drawn)

    with page.expect_download() as download:
        pane.get_by_label("Download the original").click()
    assert download.value.suggested_filename == "ferries.pdf"
    assert download.value.path().read_bytes() == (shelf["docs"] / "ferries.pdf").read_bytes()

    pane.get_by_role("button", name="Text").click()
    expect(pane.locator("mark").last).to_contain_text("23:40")


def test_a_sheet_is_a_grid_that_goes_on_as_it_is_scrolled(page):
    pane = open_source(page, "How many crates of saffron are there?")
    row = pane.locator("tbody tr.marked")
    expect(row.locator("> *")).to_have_text(["1500", "Saffron", "Aisle 4", "12"])
    expect(row).to_be_in_viewport()
    expect(pane.locator("thead th", has_text="Crates")).to_be_in_viewport()
    assert pane.locator("tr").count() < 1600

    first = pane.locator("tbody tr").first
    while first.locator("th").text_content() != "2":
        line = first.get_attribute("data-line")
        pane.locator(".paper").evaluate("paper => paper.scrollTop = 0")
        expect(first).not_to_have_attribute("data-line", line)
        expect(pane.locator(f"[data-line='{line}']")).to_be_in_viewport()
    expect(pane.locator("table")).to_have_count(1)
    numbers = list(map(int, pane.locator("tbody .number").all_text_contents()))
    assert numbers == list(range(2, numbers[-1] + 1))

    pane.locator("[type=range]").press("End")
    expect(pane.locator("tr").last.filter(has_text="Part 2999")).to_be_in_viewport()

    open_source(page, "What is the rate of the forint?")
    expect(row.locator("> *")).to_have_text(["3", "Forint", "395.2"])


def test_a_computed_citation_shows_its_query_over_its_table(serve, tabs, model):
    sql = "SELECT SUM(crates) AS total FROM stock WHERE shelf = 'Aisle 7'"
    total = sum(n * 3 for n in range(2, 3000) if n % 9 == 7)
    query = Reply(calls=[("query_table", {"sql": sql})])

    def answer(request):
        return Reply(f"They hold {total:,} crates [{max(request.passages)}].")

    model.script = by_role(coordinator=[None, query, answer])
    pane = open_source(page := tabs(serve(model)), "How many crates are in aisle 7 in total?")
    expect(page.get_by_label("Sources")).to_contain_text("computed from 333 of 2,998 rows")
    expect(pane.get_by_role("figure").locator("pre, td")).to_have_text([sql, str(total)])
    expect(pane.locator("thead .marked")).to_be_in_viewport()


def test_code_has_its_line_numbers(page):
    pane = open_source(page, "What does calibrate_gyroscope do?")
    line = pane.locator(".marked", has_text="def calibrate_gyroscope")
    expect(line).to_be_in_viewport()
    assert line.evaluate("line => getComputedStyle(line, '::before').content") == '"3601"'
    expect(pane.locator("[data-line='3603']")).to_have_text('    return "<b>"')


def test_a_keyboard_is_enough_to_step_between_quotes(serve, tabs, model):
    page = tabs(serve(model))
    page.keyboard.type("Where are bicycles parked, and how long does parental leave last?\n")
    expect(marks := page.locator("a.mark")).to_have_count(2)
    while not marks.first.evaluate("mark => mark === document.activeElement"):
        page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#source .steps")).to_have_text("1 of 2")
    first = page.locator("#source mark").inner_text()
    page.keyboard.press("n")
    expect(page.locator("#source .steps")).to_have_text("2 of 2")
    quotes = first + page.locator("#source mark").inner_text()
    assert ("basement" in quotes, "sixteen weeks" in quotes) == (True, True)
    for key, place in [("P", "1 of 2"), ("N", "2 of 2")]:
        page.keyboard.press(key)
        expect(page.locator("#source .steps")).to_have_text(place)
    page.keyboard.press("Escape")
    expect(page.locator("#source")).to_be_hidden()
    expect(marks.last).to_be_focused()
    own_tab = tabs(marks.first.evaluate("mark => mark.href"))
    expect(own_tab.locator("#source mark")).to_have_text(first)
    expect(own_tab.locator("#source").get_by_role("alert")).to_have_count(0)


def test_on_a_phone_the_source_covers_the_page_until_back_is_pressed(page):
    page.set_viewport_size({"width": 360, "height": 700})
    pane = open_source(page, "How many crates of saffron are there?")
    assert pane.bounding_box()["width"] == 360
    expect(pane.locator("tbody tr.marked")).to_be_in_viewport()
    page.go_back()
    expect(pane).to_be_hidden()
    expect(page.locator(".exchange")).to_be_visible()
    assert page.evaluate("[document.body, main].every(e => e.scrollWidth <= 360)")
    page.get_by_role("button", name="Conversations").click()
    expect(page.get_by_role("link", name="How many crates")).to_be_in_viewport()


def test_the_page_says_when_the_file_has_changed(serve, tabs, docs):
    page, file = tabs(serve(docs=docs)), docs / "billing.txt"
    pane, text = open_source(page, "When is payment due?"), file.read_text()
    expect(pane.get_by_role("alert")).to_have_count(0)
    for change, notice in [
        (lambda: file.write_text(f"{text}\nThanks.\n"), "The quote still stands"),
        (lambda: file.write_text(f"Billing\n\nRead this.\n\n{text}"), "at another place"),
        (lambda: file.write_text(text.replace("30", "14")), "the quote is no longer"),
        (file.unlink, "moved or deleted"),
    ]:
        change()
        page.locator("a.mark").first.click()
        expect(pane.get_by_role("alert")).to_contain_text(notice)
        expect(pane).to_contain_text("Payment is due in 30 days.")


def test_markup_stays_text_wherever_it_comes_from(serve, tabs, model):
    written = f"Otters eat urchins {MARKUP} every day [1]. ![x](https://pictures.test/c.png)"
    model.script = by_role(coordinator=lambda r: Reply(written) if r.passages else None)
    page = tabs(url := serve(model))

    def stays_text(where):
        expect(where).to_contain_text(MARKUP)
        assert page.locator("script, img, i, [onerror], [href^=javascript]").count() == 2  # ours
        assert page.title() != "1"

    exchange = ask(page, f"What do otters eat? {MARKUP}")
    stays_text(exchange.locator(".question"))
    stays_text(exchange.locator(".answer"))
    exchange.locator("a.mark").first.click()
    stays_text(page.locator("#source mark"))
    expect(page.locator("#source h2")).to_contain_text("<i>otters & 'co'.txt")
    page.reload()
    stays_text(page.locator("#threads"))
    page.goto(f"{url}search?q=herons")
    page.locator(".hits a").first.click()
    stays_text(page.locator("#source h3"))
    stays_text(page.locator("#source p code"))

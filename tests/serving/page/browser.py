"""Documents of each kind, and what a person does on the page."""

from io import BytesIO

import xlsxwriter
from playwright.sync_api import expect

from tests.support.samples import docx, paragraph, pdf, table

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


def workbook(rows):
    with xlsxwriter.Workbook(file := BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Stock")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def samples():
    stock = [("Item", "Shelf", "Crates")]
    stock += [(f"Part {n}", f"Aisle {n % 9}", n * 3) for n in range(2, 3000)]
    stock[1499] = ("Saffron", "Aisle 4", 12)
    leaves = [[f"Chapter {n} goes on about something else."] for n in range(1, 41)]
    leaves[26] = ["The ferry timetable follows.", "", "", "The night ferry leaves at 23:40."]
    functions = [f"def step_{n}():\n    return {n}\n\n\n" for n in range(1500)]
    functions[900] = 'def calibrate_gyroscope():\n    """Spins it up."""\n    return "<b>"\n\n\n'
    return {
        "handbook/backups.md": (
            "# Backups\n\n## Retention\n\nNobody likes to lose work. "
            "Database backups are kept for 35 days, then deleted.\n\n"
            "## Restoring\n\nTo restore a backup, take these steps:\n\n1. Stop the service.\n"
            "2. Run `acme restore`.\n\n| Plan | Storage |\n|---|---|\n| Starter | 50 GB |\n\n"
            "```sh\nacme restore --id 42\n```\n"
        ),
        "site/parking.html": (
            "<h1>Parking</h1><ul><li>Bicycles are parked in the basement free of charge.</li></ul>"
            '<img src="https://pictures.test/a.png" alt="A rack"><script>document.title=1</script>'
        ),
        "leave.docx": docx(
            paragraph("Leave", "Heading1"),
            paragraph("Parental leave lasts sixteen weeks at full pay."),
            table(("Country", "Weeks"), ("Norway", "49")),
        ),
        "ferries.pdf": pdf(*leaves),
        "stock.xlsx": workbook(stock),
        "rates.csv": "Currency,Rate\nZloty,4.31\nForint,395.2\n",
        "sensors.py": "".join(functions),
        "<i>otters & 'co'.txt": f"Otters eat urchins {MARKUP} every day.\n",
        "herons.md": (
            f"# Herons {MARKUP.replace('<', '&lt;')}\n\nHerons nest in tall trees `{MARKUP}` "
            "![nest](https://pictures.test/b.png) [here](javascript:alert(1)).\n"
        ),
        "plan.doc": "no longer read",
    }


def ask(page, question, *, wait=True):
    """Gives the exchange."""
    exchanges = page.locator(".exchange")
    before = exchanges.count()
    page.locator("main").get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    expect(exchanges).to_have_count(before + 1)
    if wait:
        expect(exchanges.nth(before)).not_to_have_attribute("data-running", "")
    return exchanges.nth(before)


def open_source(page, question):
    """Asks, and clicks the first mark. Gives the pane."""
    ask(page, question).locator("a.mark").first.click()
    expect(pane := page.locator("#source")).to_be_visible()
    return pane

import pytest

from tests.evidence.test_shares import quoted

PAGE = "The team discussed the largest upload."
PATHS = ["v1.0/a.md", "version-1.1/a.md", "3.0/a.md", "d/2025-04-14.md", "d/2025-02-04.md"]


@pytest.mark.parametrize(
    ("named", "path"),
    [
        ("in version 1", "v1.0/a.md"),
        ("in v1.1", "version-1.1/a.md"),
        ("in 3.0", "3.0/a.md"),
        ("on 14 April 2025", "d/2025-04-14.md"),
        ("on Feb 4th", "d/2025-02-04.md"),
    ],
)
def test_a_version_or_a_day_picks_its_page(library_of, named, path):
    library = library_of(dict.fromkeys(PATHS, PAGE))
    assert library.search([f"largest upload {named}"], 1)[0].passage.path == path


@pytest.mark.parametrize("aliases", ["[Heron, Kestrel]", '\n  - "Kestrel"', "Kestrel"])
def test_an_alias_names_every_section_of_its_note(library_of, aliases):
    note = f"---\naliases: {aliases}\n---\n\n# Payroll\n\n## Cost\n\nThe budget is 91."
    library = library_of({"a.md": "# Move\n\nThe budget is 48.", "b.md": note})
    assert "91" in library.search(["Kestrel budget"], 1)[0].passage.text


def test_a_days_page_answers_though_no_page_spells_its_month(library_of):
    library, question = (
        library_of(dict.fromkeys(PATHS, PAGE)),
        "What did the team discuss on 14 April?",
    )
    found = quoted(library, question)
    assert [citation.path for citation in found.cited.citations] == ["d/2025-04-14.md"]

import pytest

from citescout.documents.folder import Folder
from citescout.library import Library

PAGES = {
    "keys.md": "---\ntitle: Signing keys\ntags: [rotate, keys, signing]\n---\n"
    "Each service has one of its own, which is kept in the vault and never leaves it.\n"
    "## Procedure\nTo rotate signing keys, run `acme cycle` and wait for the caches to expire.",
    "hours.md": "---\nkeywords: [refund, policy, refund policy]\n---\nWe open at nine.",
    "billing.md": "Our refund policy gives you thirty days to ask for your money back.",
    "database.md": "---\ntitle: Database\nowner: alice\n---\nThe database is Postgres.",
}


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("How do I rotate signing keys?", "keys.md:6-7"),
        ("refund policy", "billing.md:1-1"),
        ("database owner", "database.md:1-4"),
    ],
)
def test_front_matter_comes_first_only_where_no_prose_matches_as_well(write_docs, query, best):
    library = Library(Folder([write_docs(PAGES)]), ranking="keyword")
    library.refresh()
    assert library.search([query], 1)[0].passage.location == best

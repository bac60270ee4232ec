import re

from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.evidence.collection import describe_collection
from citescout.evidence.previews import numbered, previews, with_number
from tests.conftest import HANDBOOK

WRAPPED = Passage("a.md", 3, 6, "Keys > Old", "## Old\n\nAn old key works\nfor 24 hours.")


def test_every_passage_is_shown_with_its_files_name():
    shown = numbered(
        Excerpt.alone(Passage("v1.md", 1, 1, h, "Text.")) for h in ("Keys", "Keys > Old")
    )
    assert re.findall(r'source="(.*)"', shown) == ["v1.md | Keys", "v1.md | Keys > Old"]


def test_a_preview_has_its_trail_reads_past_a_wrapped_line_and_can_be_numbered():
    row = previews([Excerpt.alone(WRAPPED)], "old key", lambda passage: "")
    assert row == f"{WRAPPED.id} a.md:5 (Keys > Old): An old key works for 24 hours."
    twice = with_number(with_number(row, WRAPPED, 2), WRAPPED, 2)
    assert twice == row.replace("a.md:5", "a.md:5 [2]")


def test_the_collection_is_described_in_one_line_from_what_may_be_searched(library_of):
    library = library_of(HANDBOOK)
    assert describe_collection(library).startswith("3 files in operations/, security/, such as ")
    only = describe_collection(library.only(["security/**"]))
    assert only == '1 file in security/, such as "API keys"'

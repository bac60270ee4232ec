"""Copies of a file count once, and a near copy that differs in a value stays in view."""

from citescout.core.passage import Passage
from citescout.ranking.duplicates import originals_first

TEXT = "To reset the router, hold the button on its back until the light blinks, and wait {} s."


def passage(path, seconds=30, line=1, heading="Reset"):
    return Passage(path, line, line, heading, TEXT.format(seconds))


def test_copies_of_a_file_take_no_place():
    first, other = passage("a/router.md"), passage("b/router.md", seconds=45)
    copies = [passage("router (1).md"), passage("c/router.md", line=9)]
    assert originals_first([first, *copies, other], 5) == [first, other]


def test_the_same_words_in_another_document_give_way_to_another_value():
    first, same, other = passage("a.md"), passage("b.md", line=9), passage("c.md", seconds=45)
    assert originals_first([first, same, other], 5) == [first, other, same]


def test_the_same_words_under_another_heading_are_no_copy():
    both = [passage("a.md", heading="Model A"), passage("b.md", heading="Model B")]
    assert originals_first(both, 5) == both

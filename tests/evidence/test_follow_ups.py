import pytest

from citescout.evidence.follow_ups import standalone


@pytest.mark.parametrize(
    ("question", "earlier", "expected"),
    [
        (
            "What about unbinding?",
            ["How do I bind a bucket?"],
            "What about unbinding? (bind bucket)",
        ),
        ("Can I undo it later?", ["Delete a bucket"], "Can I undo it later? (delete bucket)"),
        ("And keys?", ["Rotate tokens", "How often is it due?"], "And keys? (rotate tokens due)"),
        (
            "And keys?",
            ["When are invoices sent?", "How do I rotate tokens?"],
            "And keys? (rotate tokens)",
        ),
        ("When are invoices sent?", ["How do I bind a bucket?"], "When are invoices sent?"),
        ("What is a vault?", ["How do I bind a bucket?"], "What is a vault?"),
        ("What about unbinding?", [], "What about unbinding?"),
    ],
)
def test_only_a_follow_up_borrows_from_the_thread(question, earlier, expected):
    assert standalone(question, earlier) == expected

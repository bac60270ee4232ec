import pytest

from citescout.planning.follow_ups import standalone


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
            "How do I rotate keys?",
        ),
        ("And backups?", ["How long are audit logs kept?"], "How long are backups kept?"),
        ("And keys?", ["When are logs wiped?", "And backups?", "Thanks!"], "When are keys wiped?"),
        ("What about Grove?", ["What does Seedling cost?"], "What does Grove cost?"),
        ("And on Linux?", ["How do I install Grove?"], "How do I install Grove on Linux?"),
        ("And on Linux?", ["Does Grove run on Windows?"], "Does Grove run on Linux?"),
        ("And on Windows?", ["How do I add plugins?"], "And on Windows? (add plugins)"),
        ("When are invoices sent?", ["How do I bind a bucket?"], "When are invoices sent?"),
        ("What is a vault?", ["How do I bind a bucket?"], "What is a vault?"),
        ("What about unbinding?", [], "What about unbinding?"),
    ],
)
def test_only_a_follow_up_borrows_from_the_thread(question, earlier, expected):
    assert standalone(question, earlier) == expected

import pytest

from citescout.answers.replies import Reply, drafted, read_reply


@pytest.mark.parametrize(
    ("raw", "text", "label"),
    [
        ("Keys last a day [1].", "Keys last a day [1].", None),
        ("<think>\nMaybe 90?\n</think>\n\nA day [1].", "A day [1].", None),
        ("Maybe 90? NOT FOUND: hmm\n</think>\nA day [1].", "A day [1].", None),
        ("<think>It ran out of tokens", "", None),
        ("End it with `</think>` [1].", "End it with `</think>` [1].", None),
        ("<think>No.</think>NOT FOUND: They don't say.", "They don't say.", "not_found"),
        ("**NOT FOUND**", "", "not_found"),
        ("Answer: NOT FOUND", "", "not_found"),
        ("I checked the passages.\n\nNOT FOUND: they don't.", "they don't.", "not_found"),
        ("I checked the passages. NOT FOUND.", "", "not_found"),
        ("PARTIAL\n\nA day [1].", "A day [1].", "partial"),
        ("Here is what I found:\nPARTIAL: A day [1].", "A day [1].", "partial"),
        ("A day [1].\nNOT FOUND: who pays.", "A day [1].\n\nwho pays.", "partial"),
        ("Partial keys last a day [1].", "Partial keys last a day [1].", None),
        ("It prints:\n```\nNOT FOUND\n```\n[1]", "It prints:\n```\nNOT FOUND\n```\n[1]", None),
        ("It gives 404 [1]:\nNot found.", "It gives 404 [1]:\nNot found.", None),
    ],
)
def test_reasoning_and_labels_are_not_the_answer(raw, text, label):
    assert read_reply(raw) == Reply(text, label)


def test_a_draft_never_shows_reasoning_or_half_a_label():
    raw = "<think>Is it 90?</think>\n**PARTIAL:** A day 【3】."
    shown = [drafted(raw[:end]) for end in range(len(raw) + 1)]
    assert {draft[:1] for draft in shown} == {"", "A"}
    assert shown[-1] == "A day [1]."

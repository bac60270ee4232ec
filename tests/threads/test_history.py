from langchain_core.messages import HumanMessage

from citescout.threads.history import in_pieces, join, split


def state(*names):
    messages = [HumanMessage(name, id=name.lower()) for name in names]
    return {"messages": messages, "ledger": {name.lower(): 1 for name in names}, "other": 0}


PIECES = in_pieces(state("a", "b", "c"), in_pieces(state("a", "b"), []))


def test_only_what_is_new_is_left_over():
    kept, rest = split(state("a", "b", "c", "d"), PIECES)
    assert sorted(piece.number for piece in kept) == [1, 2, 3, 4]
    assert rest == state("d")
    assert join(kept, rest) == state("a", "b", "c", "d")


def test_an_edited_message_gives_up_its_piece_and_not_the_ledgers():
    kept, rest = split(state("a", "b", "C"), PIECES)
    assert [(piece.key, len(piece.value)) for piece in kept] == [
        ("messages", 2),
        ("ledger", 2),
        ("ledger", 1),
    ]
    assert join(kept, rest) == state("a", "b", "C")


def test_what_is_in_a_piece_and_in_the_checkpoint_appears_once():
    assert join(PIECES, state("c", "d")) == state("a", "b", "c", "d")

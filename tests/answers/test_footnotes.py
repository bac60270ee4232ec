import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citescout.answers.footnotes import cite_written
from citescout.answers.marks import renumbered
from citescout.answers.quoting.quotations import cite_quoted
from citescout.core.passage import Passage
from citescout.evidence.quotes import Quote

KEYS = Passage(
    "keys.md",
    5,
    8,
    "Keys",
    "## Keys\n\nRotate keys monthly. Old keys work for 24 hours.\nUse rows[1] here.",
)
BACKUPS = Passage("backups.md", 1, 2, "", "Backups run every night.\nThe shape is [2, 3].")
CODE = Passage("run.md", 3, 5, "Restore", "```sh\nacme backup restore --id 42\n```")
SOURCES = [KEYS, BACKUPS, CODE]


def cite(answer, holds=lambda passage: True):
    return cite_written(answer, SOURCES, [], holds)


def test_marks_are_numbered_by_first_use_with_one_number_a_passage():
    cited = cite("Backups run nightly [2]. Rotate keys monthly [1]. Backups run every night [2].")
    assert (
        cited.text
        == "Backups run nightly [1]. Rotate keys monthly [2]. Backups run every night [1]."
    )
    assert [(c.number, c.path, c.first_line, c.last_line, c.quote) for c in cited.citations] == [
        (1, "backups.md", 1, 1, "Backups run every night."),
        (2, "keys.md", 7, 7, "Rotate keys monthly."),
    ]
    assert cited.warnings == []


def test_a_passage_cited_twice_quotes_both_places():
    cited = cite("Old keys work for 24 hours [1]. Rotate keys monthly [1].")
    assert cited.citations[0].quote == "Rotate keys monthly. Old keys work for 24 hours."


@pytest.mark.parametrize(
    "ending",
    [
        " [1, 2].",
        " [1][2].",
        " [1-2].",
        ". [1] [2]",
        ".[1][2]",
        "[1][2].",
        " [^1][^2].",
        " [1; 2].",
    ],
)
def test_marks_as_models_write_them(ending):
    claim = "Keys rotate and backups run"
    assert cite(claim + ending).text == f"{claim} [1][2]."


def test_a_mark_that_points_at_nothing_is_removed_with_a_warning():
    cited = cite("Backups run every night [9].")
    assert cited.text == "Backups run every night [1]."
    assert cited.warnings == ["Removed the mark [9], which points at no passage."]


@pytest.mark.parametrize(
    "code",
    [
        "Use `items[2]` here",
        "Use ``a[2] + `b` `` here",
        "Use rows[1] here",
        "Use keys[0] here",
        "Use [2](https://example.com) here",
    ],
)
def test_brackets_in_code_and_links_are_left_alone(code):
    cited = cite(f"{code} [1].")
    assert (cited.text, len(cited.citations), cited.warnings) == (f"{code} [1].", 1, [])


def test_a_list_quoted_from_a_source_is_not_a_mark():
    assert cite("The shape is [2, 3] [2].").text == "The shape is [2, 3] [1]."


def test_a_code_block_keeps_its_text_and_is_marked_below():
    block = "```sh\nacme backup restore --id 42  # ids[1] [2]\n```"
    cited = cite(f"Run this:\n\n{block}\n[3]")
    assert cited.text == f"Run this:\n\n{block}\n[1]"
    assert cited.citations[0].quote == CODE.text


def test_unmarked_sentences_are_attributed_or_flagged():
    cited = cite(
        "Yes. Old keys work for 24 hours.\n\n- Penguins lay 9 eggs.\n- Backups run every night"
    )
    assert cited.text == (
        "Yes. Old keys work for 24 hours [1].\n\n"
        "- Penguins lay 9 eggs [unsupported].\n- Backups run every night [2]"
    )
    assert cited.warnings == [
        '"Penguins lay 9 eggs." is unsupported: the source doesn\'t mention 9.'
    ]
    assert cited.doubtful


def test_the_sentence_with_the_very_command_is_cited():
    text = "Sync will pack the files only by name.\n\nOtherwise give `sync pack --files`."
    source = Passage("pack.md", 1, 3, "", text)
    cited = cite_written("Use `sync pack --files` [1].", [source], [], lambda passage: True)
    assert [citation.quote for citation in cited.citations] == [text.split("\n")[-1]]


def test_a_wrong_figure_is_not_attributed():
    assert cite("Old keys work for 48 hours.").citations == []


def test_a_mark_on_the_wrong_passage_moves_to_the_right_one():
    assert [c.path for c in cite("Backups run every night [1].").citations] == ["backups.md"]


def test_a_changed_file_is_not_cited():
    cited = cite("Backups run every night [2].", holds=lambda passage: passage != BACKUPS)
    assert cited.citations == []
    assert "backups.md changed during the question" in cited.warnings[0]


def quoting(library, path, *positions):
    page = library.reader.excerpt(library.reader.lines(path)).page
    quotes = [Quote.of(page, [page.blocks[n]]) for n in positions]
    return cite_quoted(quotes, [library.reader.lines(path)], library.reader)


def test_a_quotations_own_brackets_cannot_pass_for_marks(library_of):
    library = library_of({"w.md": "Rome fell.[7] See `a[1]`."})
    assert quoting(library, "w.md", 0).text == r"Rome fell.⟦7⟧ See `a[1]` [1]."


def test_quoted_rows_are_set_as_a_table(library_of):
    library = library_of({"t.md": "| Plan | GB |\n|--|--|\n| A | 1 |\n| B | 2 |\n\nAsk for more."})
    cited = quoting(library, "t.md", 1, 2)
    assert cited.text == "| Plan | GB |\n|---|---|\n| B | 2 [1] |\n\nAsk for more [1]."
    assert [(c.first_line, c.last_line) for c in cited.citations] == [(4, 6)]


def test_a_draft_is_numbered_as_the_answer_will_be():
    assert (
        renumbered("Backups [3]. Keys [1][3]. `x[5]` and [")
        == "Backups [1]. Keys [2][1]. `x[5]` and ["
    )


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*"[]12 .\n`|-#\\", "[1]", "[2]", "```", "keys", "Backups run", "24"]))
)
def test_any_answer_gives_quotes_that_stand_in_their_lines(parts):
    for citation in cite("".join(parts)).citations:
        source = next(s for s in SOURCES if s.path == citation.path)
        assert citation.quote
        assert citation.quote in source.lines(citation.first_line, citation.last_line).text

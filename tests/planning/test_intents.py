import pytest

from citescout.answers.quoting.quoted_answer import quoted_answer
from citescout.planning.intents import HELP, direct_reply, file_evidence, named_file
from citescout.planning.question import read_question

FILES = {
    "plans/offsite-plan.md": "## Venue\n\nThe old mill.\n\n## Food\n\nA cold buffet.\n",
    "long.md": "".join(f"# Part {n}\n\nOpening {n}.\n\n{'More. ' * 200}\n\n" for n in range(9)),
}


def test_only_small_talk_and_listing_get_a_direct_reply(library_of):
    library = library_of(FILES)
    assert {direct_reply(library, said) for said in ("Hello!", "Thanks, that's great")} == {HELP}
    for said in ("Which documents are there?", "Hi, list all the files"):
        assert direct_reply(library, said).endswith("- `long.md`\n- `plans/offsite-plan.md`")
    for said in ("hello world", "Thanks. Where is the venue?", "Which files are ignored?"):
        assert direct_reply(library, said) is None


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("Summarise offsite-plan.md", "plans/offsite-plan.md"),
        ("What's in the offsite plan?", "plans/offsite-plan.md"),
        ("What is `long.md` about?", "long.md"),
        ("Summarise long.md in one line", "long.md"),
        ("What is in the long?", None),
        ("What is in the buffet?", None),
    ],
)
def test_a_file_is_named_by_its_path_or_its_name(library_of, question, path):
    assert named_file(library_of(FILES), question) == path


def test_a_long_file_is_shown_by_how_its_sections_open(library_of):
    library = library_of(FILES)
    found = quoted_answer(
        library, read_question("Summarise long.md"), file_evidence(library, "long.md", 20000), []
    )
    assert found.status == "partial"
    assert all(f"Opening {n}" in found.cited.text for n in range(9))
    assert "citescout read long.md:1-" in found.cited.text

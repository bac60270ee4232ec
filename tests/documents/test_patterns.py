import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citescout.core.errors import UsageError
from citescout.documents.folder import Folder
from citescout.documents.patterns import Patterns


@pytest.mark.parametrize(
    ("pattern", "matches", "misses"),
    [
        ("*.md", "guides/README.MD", "a.mdx"),
        ("*.{md,txt}", "a.txt", "a.rst"),
        ("guides/**", "guides/a/b.md", "old/guides/a.md"),
        ("guides", "old/guides/a.md", "guides.md"),
        ("./guides/", "guides/a.md", "old/guides/a.md"),
        ("**/api/*.md", "api/a.md", "api/a.txt"),
        ("café*", "cafe\u0301.md", "cafe.md"),
        (r"\[id\].md", "[id].md", "i.md"),
        ("*a" * 40 + "b", "a" * 99 + "b", "a" * 200),
    ],
)
def test_typed_patterns(pattern, matches, misses):
    patterns = Patterns.typed([pattern])
    assert patterns.match_path(matches)
    assert not patterns.match_path(misses)


def test_alternatives_cannot_multiply_without_end():
    with pytest.raises(UsageError, match="Use a simpler one"):
        Patterns.typed(["{a,b}" * 50])


STEPS = ["a", "b", "*", "**", "?", "*.md", "a.md", "[ab]", "[^a].md", r"\#c", "[[:alpha:]]"]
RULES = st.lists(
    st.builds(
        "{}{}{}".format,
        st.sampled_from(["", "", "!", "/", "!/", "#"]),
        st.lists(st.sampled_from(STEPS), min_size=1, max_size=3).map("/".join),
        st.sampled_from(["", "", "/", " "]),
    ),
    max_size=4,
).map("\n".join)


@pytest.mark.skipif(not shutil.which("git"), reason="Git is the reference")
def test_the_same_files_are_ignored_as_by_git(write_docs):
    folders = ["", "a/", "b/", "a/a/", "a/b/", "a/b/a/"]
    docs = write_docs({f + name: "" for f in folders for name in ("a.md", "b.md", "#c")})
    subprocess.run(["git", "init", "-q"], cwd=docs, check=True)

    @settings(max_examples=200, derandomize=True, deadline=None, database=None)
    @given(RULES, RULES)
    def agrees(outer, inner):
        write_docs({".gitignore": outer, "a/.gitignore": inner})
        command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
        kept = subprocess.check_output(command, cwd=docs, text=True).split()
        assert set(Folder([docs]).walk().files) == {p for p in kept if ".gitignore" not in p}

    agrees()

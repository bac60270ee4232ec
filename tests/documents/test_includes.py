"""An include leads to the lines that the site's generator would put in its place."""

import pytest

from tests.support.indexed import Indexed

SOURCE = "a = 1\n# --8<-- [start:port]\nport = 80\n# --8<-- [end:port]\ndef f():\n    pass\nz = 2"


@pytest.mark.parametrize(
    ("name", "line", "lines"),
    [
        ("a.md", '```py\n--8<-- "docs/code/x.py"\n```', (1, 7)),
        ("a.md", '--8<-- "code/x.py:3:4"', (3, 4)),
        ("a.md", '--8<-- "code/x.py:port"', (3, 3)),
        ("a.md", "--8<--\ncode/x.py\n--8<--", (1, 7)),
        ("a.md", '{% include "../code/x.py" %}', (1, 7)),
        ("a.md", "```{literalinclude} ../code/x.py\n:lines: 5-\n```", (5, 7)),
        ("a.rst", ".. literalinclude:: /code/x.py\n   :pyobject: f", (5, 6)),
        (
            "a.rst",
            ".. include:: ../code/x.py\n   :start-after: start:\n   :end-before: end:",
            (3, 3),
        ),
        ("a.adoc", "include::../code/x.py[lines=1..2]", (1, 2)),
        ("a.tex", "\\input{code/x.py}", (1, 7)),
        ("a.tex", "% \\input{code/x.py}", None),
        ("a.mdx", "import Part from './_part.mdx';\n\n<Part />", (1, 7)),
        ("a.md", '--8<-- "../../secret.md"', None),
        ("a.md", '--8<-- ".hidden.md"', None),
    ],
)
def test_an_include_leads_to_lines_within_the_docs(write_docs, name, line, lines):
    files = {"code/x.py": SOURCE, "guide/_part.mdx": "{!code/x.py!}", ".hidden.md": "Secret."}
    docs = write_docs(files | {f"guide/{name}": line})
    (docs.parent / "secret.md").write_text("Secret.")
    reader = Indexed(docs).reader
    found = [p for p in reader.included(reader.lines(f"guide/{name}")) if "_part" not in p.path]
    assert {p.path for p in found} == ({"code/x.py"} if lines else set())
    assert not lines or (found[0].first_line, found[-1].last_line) == lines

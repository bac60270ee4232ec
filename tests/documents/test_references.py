"""JSON and YAML are read under their key paths, and a `$ref` leads to what it names."""

import json
from random import Random

import pytest
import yaml

from citescout.answers.quoting.quotations import cite_quoted
from citescout.documents.formats import read_document
from citescout.documents.formats.keys import Keys
from citescout.documents.scope import Scope
from citescout.documents.structure.splitting import split
from citescout.evidence.quotes import Quote
from tests.support.indexed import Indexed

WRITERS = {
    "api.json": lambda data: json.dumps(data, indent=2),
    "tabs.json": lambda data: json.dumps(data, indent="\t").replace("\n", "\r\n"),
    "minified.json": json.dumps,
    "api.yaml": lambda data: yaml.safe_dump(data, sort_keys=False),
    "windows.yml": lambda data: yaml.safe_dump(data, indent=4, line_break="\r\n"),
}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


API = {
    "openapi": "3.1.0",
    "info": {"title": "Library", "description": "Lends books. " * 100},
    "paths": {
        "/books": {"get": {"summary": "List books", "parameters": [ref("Shelf"), ref("Sort")]}},
        "/loans": {"post": {"summary": "Borrow", "requestBody": ref("Loan")}},
    },
    "components": {
        "schemas": {
            "Shelf": {"type": "string", "maxLength": 12},
            "Sort": {"type": "string", "default": "author"},
            "Loan": {"type": "object", "properties": {"term": ref("Term"), "next": ref("Loan")}},
            "Term": {"type": "integer", "maximum": 28},
        }
    },
}


def under(reader, path, heading):
    return next(p for p in split(reader.document(path)) if p.heading == heading)


@pytest.mark.parametrize("name", WRITERS)
def test_a_ref_leads_through_chains_and_cycles_to_each_definition_once(write_docs, name):
    reader = Indexed(write_docs({name: WRITERS[name](API)})).reader
    found = reader.included(under(reader, name, "paths > /loans > post"))
    assert [p.heading for p in found] == [f"components > schemas > {n}" for n in ("Loan", "Term")]
    assert all(map(reader.holds, found))
    assert "28" in reader.excerpt(found[1]).text


def test_a_question_chooses_among_the_refs(write_docs):
    reader = Indexed(write_docs({"api.yaml": WRITERS["api.yaml"](API)})).reader
    operation = under(reader, "api.yaml", "paths > /books > get")
    assert len(reader.included(operation)) == 2
    [found] = reader.included(operation, "What is the default order of GET /books?")
    assert "author" in found.text


def test_a_ref_is_chosen_by_the_key_that_it_stands_under(write_docs):
    text = "'404':\n  $ref: gone.yml\n'409':\n  $ref: lent.yml\n"
    docs = write_docs({"a.yml": text, "gone.yml": "why: absent", "lent.yml": "why: on loan"})
    reader = Indexed(docs).reader
    assert [p.path for p in reader.included(reader.lines("a.yml"), "What is 409?")] == ["lent.yml"]


def test_a_definition_is_quoted_alone_and_cited_under_its_key_path(write_docs):
    shared = "title: Sizes\nsmall:\n  maximum: 5\nlarge:\n  maximum: 90\n"
    files = {"api/list.yml": "limit:\n  $ref: '../shared.yml#/large'\n", "shared.yml": shared}
    reader = Indexed(write_docs(files)).reader
    passage = reader.lines("api/list.yml")
    quotes = [Quote.of(reader.excerpt(passage).page, reader.excerpt(passage).blocks)]
    cited = cite_quoted(quotes, [passage, *reader.included(passage)], reader)
    assert cited.text.endswith("`large`\n\n```\nlarge:\n  maximum: 90\n```\n[2]")
    assert [(c.path, c.first_line) for c in cited.citations[1:]] == [("shared.yml", 4)]
    assert len(cite_quoted(quotes, [passage], reader).citations) == 1


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("$ref: b.yml#/a~1b/1", "  - two"),
        ('x: {"$ref": "./b.yml#/a~1b/0/c%20d"}', "  - c d: one"),
        ("$ref: >-\n  c.md", "Prose."),
        ("# $ref: c.md", None),
        ("$ref: b.yml#/absent", None),
        ("$ref: b.yml#anchor", None),
        ("$ref: https://example.com/b.yml", None),
        ("$ref: ../outside.yml", None),
        ("$ref: private/d.yml", None),
    ],
)
def test_a_ref_leads_only_to_what_the_reader_may_see(write_docs, line, text):
    files = {"b.yml": "a/b:\n  - c d: one\n  - two\n", "c.md": "Prose.", "private/d.yml": "e: 1"}
    docs = write_docs(files | {"a.yml": line})
    (docs.parent / "outside.yml").write_text("f: 2")
    reader = Indexed(docs).reader.within(Scope().narrowed(["a.yml", "b.yml", "c.md"]))
    assert [p.text for p in reader.included(reader.lines("a.yml"))] == ([text] if text else [])


def tree(random, depth):
    if not depth or random.random() < 0.2:
        return random.choice([1, "a: b", "two\nlines: x", "- c", "# d", "word " * 60, {}, None])
    members = [tree(random, depth - 1) for _ in range(random.randint(1, 4))]
    names = random.sample(["a", "b c", "/d/{id}", "200", "x:y", "$defs"], len(members))
    return members if random.random() < 0.3 else dict(zip(names, members, strict=True))


def key_paths(data, above=()):
    if isinstance(data, dict | list):
        for name, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield (*above, str(name))
            yield from key_paths(value, (*above, str(name)))


@pytest.mark.parametrize("name", WRITERS)
def test_every_key_is_found_and_no_text_is_lost_even_from_a_damaged_file(name):
    random = Random(0)
    for _ in range(30):
        data = {"top": tree(random, 4)}
        keys = Keys(text := WRITERS[name](data))
        assert [path for path in key_paths(data) if keys.find(path) is None] == []
        cut = random.randrange(len(text))
        for each in text, text[:cut] + text[cut + 9 :]:
            passages = split(read_document(name, each.encode()))
            assert "".join("".join(p.text for p in passages).split()) == "".join(each.split())

import asyncio
import inspect
import subprocess
import sys

import pytest

from citescout import Scout, UsageError

METHODS = {
    name: method
    for name, method in inspect.getmembers(Scout, inspect.isfunction)
    if name == "__init__" or not name.startswith("_")
}
TYPED = [
    (name, parameter.name)
    for name, method in METHODS.items()
    for parameter in inspect.signature(method).parameters.values()
    if parameter.name != "self" and getattr(parameter.annotation, "__name__", "") != "Any"
]


def finish(result):
    if inspect.isasyncgen(result):
        result = anext(result)

    async def wait():
        return await result

    return asyncio.run(wait()) if inspect.isawaitable(result) else result


def test_every_argument_of_every_public_method_is_checked(docs):
    scout = Scout(docs)
    for method, argument in TYPED:
        with pytest.raises(UsageError, match=rf"^{argument} must be .*, not an object\."):
            finish(getattr(scout, method)(**{argument: object()}))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.ask([("user", "Hi")]), r"a string, not a list of tuple\. For a conversation"),
        (lambda s: s.search(["a", 1]), "in which each is a string, not a list of str and int"),
        (lambda s: s.search("a", True), "k must be a whole number, not True"),
        (lambda s: s.search(b"a"), "not bytes"),
        (lambda s: s.read("billing.txt", "1"), "first_line must be a whole number, not a str"),
        (lambda s: s.ask("Why?", thread_id="t"), "with thread="),
        (lambda s: s.ask("Why?", tags=["desk"]), "belongs in the config"),
        (lambda s: Scout("docs", retrievers=[len]), r"has as_retriever\(\)"),
        (lambda s: Scout("docs", tools=[lambda q: q]).ask("Why?"), "must have a docstring"),
        (lambda s: s.documents.original(5), "path must be a string"),
        (lambda s: s.threads.get(None), "name must be a string"),
        (lambda s: s.check(None), "text must be a string, not None"),
        (lambda s: Scout("docs", prompts={"searcher": 1}), "value is a string, not a dict of int"),
    ],
)
def test_the_error_says_what_is_wanted_and_what_was_given(docs, call, message):
    with pytest.raises(UsageError, match=message):
        call(Scout(docs))


def test_checking_does_not_import_langchain(docs):
    program = (
        "import sys, citescout\n"
        "scout = citescout.Scout('docs', 'none', middleware=[], retrievers=(), reranker=None)\n"
        "assert scout.search('key', 2, scope=['security'])\n"
        "assert not [name for name in sys.modules if name.startswith('lang')]"
    )
    subprocess.run([sys.executable, "-c", program], check=True)

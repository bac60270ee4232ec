"""Turns text into the terms that are indexed and searched for."""

from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

_FUNCTION_WORDS = """
    a about also am an and any are as at be been being but by can could did do does for from had
    has have he her his how i if in into is it its me my of on or our s she should so some such t
    than that the their them then there these they this those to us was we were what when where
    which who whom whose why will with would you your
"""


@cache
def analyzer() -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    for step in (Filter.lowercase(), Filter.ascii_fold(), Filter.stemmer("english")):
        builder = builder.filter(step)
    return builder.build()


def terms(text: str) -> list[str]:
    """Every word of `text`, folded and stemmed, in order."""
    return analyzer().analyze(text.encode(errors="replace").decode())


def key_terms(text: str) -> list[str]:
    """The distinct terms that carry meaning; all of them, if none does."""
    distinct = list(dict.fromkeys(terms(text)))
    return [term for term in distinct if term not in _function_terms()] or distinct


@cache
def _function_terms() -> frozenset[str]:
    return frozenset(terms(_FUNCTION_WORDS))

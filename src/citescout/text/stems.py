"""Stems words as the index holds them: in lower case, and without their accents."""

import re
from functools import cache, lru_cache
from os.path import commonprefix

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from citescout.text.languages import ENGLISH, WITH_STOP_LIST, script_language

_WITH_STEMMER = WITH_STOP_LIST | {"arabic", "greek", "romanian", "tamil"}
_TRUNCATED, _KEPT = ("czech", "polish", "turkish"), 5
"""Their first letters serve as a stem. Turkish has a stemmer, which is lost without accents."""
_ACCENTED_ENDINGS = {
    "french": {"ees?": "é", "ieres?": "ier"},
    "italian": {"ita": "ità"},
    "portuguese": {"c(?:ao|oes)": "ção"},
    "spanish": {"cion": "ción"},
}
"""Common endings that a stemmer knows only with their accents."""
_ARABIC_PREFIXES = ("", "ال", "وال", "بال", "لل", "و", "ب", "ل")


@lru_cache(maxsize=100_000)
def stem(word: str, language: str = ENGLISH) -> str:
    """A word's script overrules `language`, so Russian or Greek is stemmed wherever it stands."""
    language = script_language(word) or language
    if language in _TRUNCATED and word.isalpha():
        return word[:_KEPT]
    for ending, accented in _ACCENTED_ENDINGS.get(language, {}).items():
        word = re.sub(rf"(?<=\w{{4}}){ending}$", accented, word)
    return "".join(_stemmer(language if language in _WITH_STEMMER else ENGLISH).analyze(word))


def beginnings(word: str, language: str) -> list[str]:
    """How the words that share its stem may begin, so that few of an index's need be stemmed."""
    root = stem(word, language)
    if script_language(word) == "arabic":  # which joins articles and prepositions to the word
        return [word, *(prefix + root for prefix in _ARABIC_PREFIXES)]
    return [commonprefix([word, root.removesuffix("i").removesuffix("e")]) or word]  # noqa: RUF071


@cache
def _stemmer(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(language)).build()

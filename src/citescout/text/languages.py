"""Tells which language a text is in, and which of its words carry no meaning.

English is assumed until a text plainly shows otherwise, since to mistake it would load large
models that read it less well.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from citescout.text.common_words import AMBIGUOUS_WORDS, ENGLISH_WORDS, TELLING_WORDS

ENGLISH, OTHER = "english", "other"
"""The rest go by Tantivy's names for them. `OTHER` is any language that we can't name."""

WITH_STOP_LIST = frozenset(
    """danish dutch finnish french german hungarian italian norwegian portuguese russian spanish
    swedish""".split()  # noqa: SIM905
)

_SCRIPTS = {
    "ARABIC": "arabic",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}
_LAST_LATIN, _VIETNAMESE = "\u02ff", range(0x1E00, 0x1F00)
_IN_LOAN_WORDS = "àâäçèéêëîïñôöûüµ"
"""Letters that English borrows, as in "café"."""
_WORD = re.compile(r"[^\W\d_]+")
_NOT_PROSE = re.compile(r'`[^`]*`|"[^"\n]*"|“[^”\n]*”|(?<!\w)[-.]+\w+|\w+(?:[./_=]\w+)+')
_READ = 1000  # characters
_BRIEF = 6
"""Words. In so few, as in a question, one sign of another language is enough."""
_MOSTLY = 2 / 3
_PRESENT = 0.1
"""The share of the passages from which a language counts as one of the documents'."""


@lru_cache(maxsize=1024)
def language_of(text: str) -> str:
    """Of a question or a passage. Code, names and a few bare words pass for English."""
    text = unicodedata.normalize("NFC", text[:_READ])
    found = _WORD.findall(_NOT_PROSE.sub(" ", text))
    if not any(word.islower() for word in found):  # so the capitals mark nothing
        found = [word.lower() for word in found]
    # Further on, a capital marks a name, as in "Notre Dame".
    prose = [w.lower() for n, w in enumerate(found) if w.islower() or (not n and w.istitle())]
    english = [word for word in prose if word in ENGLISH_WORDS]
    if not text.isascii() and (language := _by_script(text, len(english))):
        return language
    return _by_words(set(prose), set(english), is_brief=len(found) <= _BRIEF)


def languages_of(passages: Sequence[str]) -> tuple[str, ...]:
    """Those that a fair share are in, the commonest first; but English only if it is the rule."""
    counts = Counter(map(language_of, passages))
    others = [k for k, n in counts.most_common() if k != ENGLISH and n >= _PRESENT * len(passages)]
    # Code and figures pass for English, so docs in another language may have more of it than that.
    if others and counts[ENGLISH] <= _MOSTLY * len(passages):
        return tuple(others)
    return (ENGLISH, *others)


def is_foreign_to(question: str, languages: Sequence[str]) -> bool:
    """Whether even the right passage will share no more than names and figures with it."""
    language = language_of(question)
    is_assumed = language == ENGLISH and ENGLISH_WORDS.isdisjoint(_WORD.findall(question.lower()))
    return not is_assumed and language not in languages


def script_language(word: str) -> str | None:
    """The language to assume for a word's script; `None` for Latin letters and for signs."""
    letter = word[:1]
    if letter <= _LAST_LATIN or ord(letter) in _VIETNAMESE or not letter.isalpha():
        return None
    return _SCRIPTS.get(unicodedata.name(letter, "").partition(" ")[0], OTHER)


def is_function_word(word: str, language: str) -> bool:
    """`word` is in lower case, with its accents."""
    if word in TELLING_WORDS.get(language, ()) or word in AMBIGUOUS_WORDS.get(language, ()):
        return True
    return language in WITH_STOP_LIST and not _stop_filter(language).analyze(word)


def _by_script(text: str, english: int) -> str | None:
    """A lone letter is a symbol, and a foreign word amid English ones is being talked about."""
    letters = [(c, script_language(c)) for c in unicodedata.normalize("NFKC", text)]
    runs = [run for run in "".join(c if s else " " for c, s in letters).split() if len(run) > 1]
    foreign = sum(map(len, runs))
    if not foreign or foreign < 8 * english or 10 * foreign < sum(c.isalpha() for c, _ in letters):
        return None
    return Counter(script for _, script in letters if script).most_common(1)[0][0]


def _by_words(prose: set[str], english: set[str], *, is_brief: bool) -> str:
    accented = {word for word in prose if not word.isascii() and not script_language(word)}
    unborrowed = {w for w in accented if any(c > "z" and c not in _IN_LOAN_WORDS for c in w)}
    common = {
        language: {word for word in prose if is_function_word(word, language)}
        for language, telling in TELLING_WORDS.items()
        if prose & telling or len(prose & AMBIGUOUS_WORDS[language] | unborrowed) > 1
    }
    common = {language: own for language, own in common.items() if own}
    if not common and not (unborrowed and len(accented) > 1):
        return ENGLISH
    best = max(common, key=lambda k: len(common[k]) + len(prose & TELLING_WORDS[k]), default=OTHER)
    own = common.get(best, set())
    signs, against = len((own | accented) - english), len(english - own)
    return best if signs > 2 * against and (signs > 1 or is_brief) else ENGLISH


@cache
def _stop_filter(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stopword(language)).build()

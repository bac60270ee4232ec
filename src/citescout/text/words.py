"""Turns text into words as developers type them: `maxRetryCount`, `C++`, `café`, `数据库`.

The index holds words unstemmed. Stemming them would double its work, so a query's words are
widened to the forms that the index holds instead; this also keeps phrases and spelling exact.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase, digits

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from citescout.text.escapes import unescaped
from citescout.text.languages import ENGLISH, is_function_word, language_of
from citescout.text.stems import stem

Phrase = tuple[str, ...]

FUNCTION_WORDS = frozenset(
    """
    a about also am an and any are as at be been being but by can could did do does explain for
    from had has have he her his how i if in into is it its just know like me meant my need of on or
    our please she should so some such tell than thanks that the their them then there these they
    this those to us want was we were what when where which who whom whose why will with would you
    your
    """.split()  # noqa: SIM905
)

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"  # Thai and CJK
_SHAPES = bytes(
    ord("a" if c in ascii_lowercase + digits else "A" if c in ascii_uppercase else " ")
    for c in map(chr, range(256))
)
_ASCII = bytes(range(128))
_HUMP = re.compile(rb"[a-z][A-Z]|\d[A-Z][a-z]")
_FOLDED = dict(zip("ёЁάέήίόύώϊϋΐΰΆΈΉΊΌΎΏς", "еЕαεηιουωιυιυΑΕΗΙΟΥΩσ", strict=True))
"""Russian and Greek letters that people type without their marks. Tantivy folds Latin ones."""
_TO_FOLD = re.compile(f"[{''.join(_FOLDED)}\xad\u200b\u2060]")  # and invisible breaks in a word
_PLUS_PLUS = re.compile(r"\+\+(?<=\b[A-Za-z]\+\+)")
_SHARP = re.compile(r"#(?<=\b[CFcf]#)(?!\w)")
_PART = re.compile(r"(?:[A-Z]+(?![a-z]{2})[a-z]?|[A-Z]?[a-z]+)(?:\d+(?=[A-Z]))?")
_COMPOUND = re.compile(r"[^\W_]+(?:\\?(?:[-_./@]+|::?)[^\W_]+)*")
_FILLER = re.compile(
    r"(?<=\w)['’](?:s|d|m|ll|re|ve)\b|\b\w+n['’]t\b|\bhow (?:many|much|long|often)\b", re.IGNORECASE
)
_MARKED_AS_NAME = re.compile(r"`[^`\s]+`|(?<!\w)--?\w+")
_BETWEEN_WORDS = re.compile(r"[-\s.,;:!?¿¡؟،'’\"“”«»()]+")
_QUOTED = re.compile(r'"([^"\n]+)"|“([^”\n]+)”')


@dataclass(frozen=True)
class Wording:
    """What a query asks the index for."""

    words: tuple[str, ...]
    """The words that carry meaning, one for each stem."""
    compounds: tuple[Phrase, ...]
    """Words that were joined by punctuation, as in `--dry-run` or `v3.11.2`."""
    neighbours: tuple[Phrase, ...]
    """Each two meaningful words that stand side by side."""
    humped: dict[str, Phrase]
    """The parts of each word that was in camel case."""
    quoted: tuple[Phrase, ...]


def parse(query: str) -> Wording:
    """Any text is a query: nothing in it is syntax, except that quotes mark a phrase."""
    compounds = [tuple(words(match)) for match in _COMPOUND.findall(query)]
    quoted = [tuple(words(plain or curly)) for plain, curly in _QUOTED.findall(query)]
    neighbours = filter(_function_words(query).isdisjoint, pairwise(words(query)))
    return Wording(
        words=tuple(key_words(query)),
        compounds=tuple(dict.fromkeys(phrase for phrase in compounds if len(phrase) > 1)),
        neighbours=tuple(dict.fromkeys(neighbours)),
        humped={word.decode().lower(): tuple(words(_parts(word))) for word in _humped(query)},
        quoted=tuple(dict.fromkeys(phrase for phrase in quoted if phrase)),
    )


def verbatim(query: str) -> tuple[Phrase, ...]:
    """What a query asks for to the letter: its quoted phrases, or the one identifier that it is."""
    wording = parse(query)
    if (
        len(query.split()) == 1
        and len(names := wording.compounds or [*wording.humped.values()]) == 1
    ):
        return (names[0],)
    return wording.quoted


def holds_phrase(text: str, phrase: Phrase) -> bool:
    return f" {' '.join(phrase)} " in f" {' '.join(analyzer().analyze(indexable(text)))} "


def indexable(text: str) -> str:
    """`text` as `analyzer` should see it, followed by the parts of its camel-case words."""
    return " ".join([_spelled_out(text), *map(_parts, _humped(text))])


@cache
def analyzer() -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    return builder.filter(Filter.lowercase()).filter(Filter.ascii_fold()).build()


def words(text: str) -> list[str]:
    """Every word of `text`, without case or accents, in order."""
    return analyzer().analyze(_spelled_out(text))


def key_words(text: str) -> list[str]:
    """A word for each stem that carries meaning; for every stem, if none does."""
    every = words(_FILLER.sub(" ", text)) or words(text)
    names = words(" ".join(_MARKED_AS_NAME.findall(text)))  # `with` and --from are not filler
    filler = _function_words(text)
    meaningful = [word for word in every if word not in filler or word in names]
    return list({stem(word): word for word in meaningful or every}.values())


def terms(text: str) -> list[str]:
    """The stem of every word of `text`, and of the parts of its camel-case words."""
    return [stem(word) for word in analyzer().analyze(indexable(text))]


def key_terms(text: str) -> list[str]:
    """The stems of `key_words`."""
    return [stem(word) for word in key_words(text)]


def is_latin(text: str) -> bool:
    """Whether it is mostly in the one script that the English models can read."""
    letters = [character for character in text if character.isalpha()]
    return 4 * sum(letter > "\u024f" for letter in letters) <= len(letters)


def one_edit_from(word: str) -> set[str]:
    """What `word` may be a slip for. People rarely miss the first letter, so that stays."""
    cuts = [(word[:i], word[i:]) for i in range(1, len(word) + 1)]
    return (
        {head + tail[1:] for head, tail in cuts}
        | {head + tail[1::-1] + tail[2:] for head, tail in cuts}
        | {head + letter + tail[1:] for head, tail in cuts for letter in ascii_lowercase}
        | {head + letter + tail for head, tail in cuts for letter in ascii_lowercase}
    ) - {word}


def _function_words(text: str) -> frozenset[str]:
    """Those of English, and those of the text's own language that it holds, as they are indexed."""
    if (language := language_of(text)) == ENGLISH:
        return FUNCTION_WORDS
    written = _BETWEEN_WORDS.split(unicodedata.normalize("NFC", text).lower())
    return FUNCTION_WORDS.union(*(words(w) for w in written if is_function_word(w, language)))


def _spelled_out(text: str) -> str:
    """Rewrites what a split at punctuation and spaces would get wrong."""
    text = unescaped(text)
    if not text.isascii():
        text = unicodedata.normalize(
            "NFKC", text.replace("™", " ").encode(errors="replace").decode()
        )
        beyond = text.encode().translate(None, _ASCII).decode()  # as a rule, only some dashes
        if _TO_FOLD.search(beyond):
            text = _TO_FOLD.sub(lambda found: _FOLDED.get(found[0], ""), text)
        if _unspaced_run().search(beyond):
            text = _unspaced_run().sub(_pairs, text)
    if "+" in text and "++" in text:  # one character is found much faster than two
        text = _PLUS_PLUS.sub("plusplus ", text)
    return _SHARP.sub("sharp ", text) if "#" in text else text


@cache
def _unspaced_run() -> re.Pattern[str]:
    return re.compile(f"[{_UNSPACED}]+")  # compiled late: it takes milliseconds


def _pairs(run: re.Match[str]) -> str:
    """Scripts without spaces are indexed as overlapping pairs of characters."""
    text = run[0]
    return f" {' '.join(text[i : i + 2] for i in range(max(1, len(text) - 1)))} "


def _humped(text: str) -> dict[bytes, None]:
    """The distinct camel-case words. A regular expression takes three times as long."""
    content = text.encode("ascii", "replace")
    shapes = content.translate(_SHAPES) + b" "
    found: dict[bytes, None] = {}
    end = 0
    while (hump := shapes.find(b"aA", end)) >= 0:
        end = shapes.find(b" ", hump)
        word = content[shapes.rfind(b" ", 0, hump) + 1 : end]
        if content[hump] > ord("9") or _HUMP.search(word):  # `S3Bucket` is one, and `3D` is not
            found[word] = None
    return found


@lru_cache(maxsize=50_000)
def _parts(word: bytes) -> str:
    return " ".join(_PART.findall(word.decode()))

"""What a careful person gets from grep: the baseline that an index has to beat."""

import heapq
import math
import re
import unicodedata
from collections import defaultdict
from threading import Lock

from citescout.core.errors import UnreadableError
from citescout.core.passage import Passage
from citescout.documents.formats import EXTRACTED
from citescout.documents.formats.kinds import kind_of
from citescout.library import Library
from citescout.text.decoding import decode_text
from citescout.text.stems import stem
from citescout.text.words import key_words

CONTEXT_CHARS = 1000
"""About the size of an indexed passage, so that a budget of evidence holds as many of each."""
SHORT_WORD = 3

_ACCENTS = re.compile("[\u0300-\u036f]")


class Grep:
    """Ranks files by the question's words that they hold, rare ones counting for more.

    Like that person, it drops function words and endings, ignores case, looks at file names too,
    and reads around the best line. Ties go to the file with more matches.
    """

    def __init__(self, library: Library) -> None:
        self._library = library
        self._texts: dict[str, str] = {}
        self._counts: dict[re.Pattern[str], dict[str, int]] = {}
        self._lock = Lock()

    def search(self, query: str, k: int) -> list[Passage]:
        """A passage from each of the best `k` files."""
        weights: dict[re.Pattern[str], float] = {}
        scores: dict[str, float] = defaultdict(float)
        matches: dict[str, int] = defaultdict(int)
        for pattern in dict.fromkeys(map(_pattern, key_words(query))):
            counts = self._count(pattern)
            weights[pattern] = math.log(1 + len(self._texts) / max(len(counts), 1))
            for path, count in counts.items():
                scores[path] += weights[pattern]
                matches[path] += count
        best = heapq.nsmallest(k, scores, key=lambda path: (-scores[path], -matches[path], path))
        return [self._around_best_line(path, weights) for path in best]

    def _count(self, pattern: re.Pattern[str]) -> dict[str, int]:
        with self._lock:
            if not self._texts:
                paths = self._library.allowed(self._library.local_index.paths())
                self._texts = {p: _plain(f"{p}\n{text}") for p in paths if (text := self._text(p))}
            if pattern not in self._counts:
                found = ((path, len(pattern.findall(text))) for path, text in self._texts.items())
                self._counts[pattern] = {path: count for path, count in found if count}
            return self._counts[pattern]

    def _text(self, path: str) -> str:
        if kind_of(path) in EXTRACTED:
            return self._library.reader.document(path).text
        try:
            return decode_text(self._library.folder.read(path))
        except UnreadableError:  # gone since indexing, so it holds no match
            return ""

    def _around_best_line(self, path: str, weights: dict[re.Pattern[str], float]) -> Passage:
        lines = self._texts[path].removesuffix("\n").split("\n")[1:]
        worth = [sum(w for pattern, w in weights.items() if pattern.search(x)) for x in lines]
        first = last = worth.index(max(worth))
        size = len(lines[first])
        while size < CONTEXT_CHARS and (first > 0 or last < len(lines) - 1):
            if first > 0:
                first -= 1
                size += len(lines[first]) + 1
            if last < len(lines) - 1:
                last += 1
                size += len(lines[last]) + 1
        return self._library.reader.lines(path, first + 1, last + 1)


def _pattern(word: str) -> re.Pattern[str]:
    """The word without its ending; a short one must stand alone, as with `grep -w`."""
    root = stem(word)
    while not word.startswith(root):  # the stem of "policy" is "polici"
        root = root[:-1]
    if len(root) > SHORT_WORD or not word.isascii():
        return re.compile(re.escape(root))
    # The look-behind comes second so that the engine can scan for the literal.
    return re.compile(rf"{root}(?<![a-z0-9]{root})(?:s|{word[len(root) :]})?(?![a-z0-9])")


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return text.lower()

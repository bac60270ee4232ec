"""WebVTT and SubRip: what was said, in whole sentences, with who said it and when.

pysubs2 and webvtt-py don't say where a cue stands in the file, which a citation needs.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import unescape
from itertools import groupby, pairwise
from typing import NamedTuple

from citescout.documents.formats.markdown import read_markdown
from citescout.documents.formats.markup.lines import Line, lines_in
from citescout.documents.structure.blocks import Block, Label, Span
from citescout.documents.structure.document import Document, Section, tidy
from citescout.documents.structure.outline import document_of
from citescout.documents.structure.splitting import TARGET
from citescout.text.sentences import sentence_ends

_TIMING = re.compile(r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,:]\d{1,3})? *--> *\d")
_VOICE = re.compile(r"<v(?:\.[\w.-]*)?\s+([^<>]+)>")
_TAG = re.compile(
    r"<rt>[^<>]*|</?(?:[cibuv]|ruby|rt|lang|font)(?:[. ][^<>]*)?>|<[\d:.]+>"
    r"|\{\\[^{}]*\}|[\u200e\u200f]",
    re.IGNORECASE,
)
_TURN = re.compile(r"(?:>>+|[-–](?!\d))\s*")
_NAMED = re.compile(r"\[?([^\W\d][\w .,'’()-]{0,40}?)\]?:\s+")
_ENOUGH, _TOO_MUCH = 200, 800
"""Characters. A block ends with the sentence that passes the first, or the line that passes the
second, since automatic captions have no full stops."""


class _Phrase(NamedTuple):
    """A line of a cue, or as much of one as is in one sentence."""

    words: str
    span: Span
    time: str
    turn: int
    speaker: str


def read_subtitles(path: str, text: str) -> Document:
    if not (cues := list(_cues(lines_in(text)))):
        return read_markdown(path, text)
    turns = groupby(_phrases(cues), lambda phrase: phrase.turn)
    blocks = [block for _, turn in turns for block in _blocks(list(turn))]
    return replace(document_of(path, text, blocks), sections=_sections(blocks))


def _cues(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Each from its timing on. Its name or number, a `NOTE` and a `STYLE` are in none."""
    timings = [n for n, line in enumerate(lines) if _TIMING.match(line.text)]
    for first, following in pairwise([*timings, len(lines)]):
        end = first + 1
        end += end + 2 < following and not lines[end].text and bool(lines[end + 1].text)
        while end < following and lines[end].text:
            end += 1
        is_numbered = first + 1 < end == following < len(lines) and lines[end - 1].text.isdecimal()
        yield lines[first : end - is_numbered]


def _phrases(cues: Sequence[Sequence[Line]]) -> Iterator[_Phrase]:
    names = _names(cues)
    turn, speaker, is_voice, previous = 0, "", False, ""
    for timing, *lines in cues:
        time, start = _time(timing.text), timing.start
        if is_voice and previous.endswith((".", "?", "!")):  # a voice is given for each cue
            is_voice, is_silent = False, not any(_VOICE.search(line.text) for line in lines)
            turn, speaker = (turn + 1, "") if is_silent else (turn, speaker)
        for number, line in enumerate(lines):
            for source, span in _cut(line):
                words, said_by = " ".join(unescape(_TAG.sub("", source)).split()), None
                if dash := _TURN.match(words):
                    words, said_by = words[dash.end() :], ""
                if voice := _VOICE.search(source):
                    said_by, is_voice = unescape(voice[1]), True
                elif (named := _NAMED.match(words)) and named[1] in names:
                    words, said_by = words[named.end() :], named[1]
                if said_by is not None and (said_by != speaker or not said_by):
                    turn, speaker = turn + 1, said_by
                elif not number and line.text == source and words == previous:
                    continue  # captions that roll repeat the last line
                if words:
                    yield _Phrase(
                        words, Span(min(start, span.start), span.end), time, turn, speaker
                    )
                    previous, start = words, lines[-1].end


def _cut(line: Line) -> Iterator[tuple[str, Span]]:
    tags = [range(*tag.span()) for tag in _VOICE.finditer(line.text)]
    ends = (end for end in sentence_ends(line.text) if not any(end in tag for tag in tags))
    offset = line.end - len(line.text)
    for start, end in pairwise(sorted({0, *ends, *(tag.start for tag in tags), len(line.text)})):
        source = line.text[start:end].lstrip()
        yield source, Span(offset + end - len(source), offset + end)


def _names(cues: Sequence[Sequence[Line]]) -> set[str]:
    """What stands before a colon is a speaker if it recurs, or is written as others that do."""
    lines = (
        _TURN.sub("", unescape(_TAG.sub("", line.text)), 1) for cue in cues for line in cue[1:]
    )
    counts = Counter(named[1] for line in lines if (named := _NAMED.match(line)))
    recurs = any(count > 1 for count in counts.values())
    return {
        n for n, count in counts.items() if count > 1 or n.isupper() or (recurs and n.istitle())
    }


def _time(timing: str) -> str:
    found = _TIMING.match(timing)
    return ":".join(f"{int(part or 0):02}" for part in found.groups()) if found else ""


def _blocks(turn: Sequence[_Phrase]) -> Iterator[Block]:
    text = " ".join(phrase.words for phrase in turn)
    stops = set(sentence_ends(text))
    labels = (Label("speaker", tidy(turn[0].speaker)),) if turn[0].speaker else ()
    first, start, end = turn[0], 0, -1
    for phrase, following in zip(turn, [*turn[1:], None], strict=True):
        end += len(phrase.words) + 1
        if following is None or end - start > (_ENOUGH if end in stops else _TOO_MUCH):
            span = Span(first.span.start, phrase.span.end)
            yield Block("paragraph", span, text[start:end], labels, first.time)
            first, start = following or first, end + 1


def _sections(blocks: Sequence[Block]) -> list[Section]:
    """A passage holds several turns, since one of them often asks what the next answers."""
    sections = [Section(0, "", blocks[0].place if blocks else "")]
    for block in blocks[1:]:
        if block.span.end - sections[-1].start > TARGET:
            sections.append(Section(block.span.start, "", block.place))
    return sections

"""Finds the flags, identifiers and commands in a claim, and whether its sources have them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from citescout.documents.readable import plain
from citescout.text.words import terms

_SPAN = re.compile(r"(`+)(.+?)\1", re.DOTALL)
_URL = re.compile(r"\w+://[^\s)]+")
_NUMBERED = re.compile(r"\[\d+\]|\b[Pp]assages? \d+(?:(?:,|,? and) \d+)*")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\{\{?\s*\w+\s*\}\}?|\b(?:your|my)[-_][\w.-]+", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)(?:\s.*|!.*)?$", re.MULTILINE)
_TOKEN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|\w+(?:[-.]\w+)*")
_IN_PROSE = re.compile(
    r"(?<![\w-])--[a-z][\w-]+|\b[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+\b|\b[A-Za-z]\w+(?=\(\))"
)
_VARIABLE = re.compile(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+")
_COMMAND = re.compile(r"^\s*(?:\$ )?([a-z][\w-]*) ([a-z][a-z-]*)(?=\s|$)", re.MULTILINE)
_FILE = re.compile(r".+\.(?:[a-z]{2}|txt|toml|json|ya?ml|csv|log|html|cfg|ini|pem|zip|com|org)")
_CHOICES = re.compile(r"([\w-]*)\{([\w-]+(?:[,|] ?[\w-]+)+)\}([\w-]*)")


@dataclass(frozen=True)
class Name:
    text: str
    is_fixed: bool
    """Whether the product decides it, as it does a flag. An argument may be the writer's own."""


def lacking(claim: str, sources: str, *, is_code: bool = False) -> list[Name]:
    for head, choices, tail in _CHOICES.findall(sources):  # `--keep-{daily,weekly}`
        sources += "".join(f" {head}{each}{tail}" for each in re.split("[,|] ?", choices))
    if is_code:
        found = list(_in_code(_COMMENT.sub("", claim), sources))
    else:
        found = [name for _, code in _SPAN.findall(claim) for name in _in_span(code, sources)]
        bare = _PLACEHOLDER.sub(" ", _URL.sub(" ", _SPAN.sub(" ", claim)))
        found += [Name(text, True) for text in _IN_PROSE.findall(bare)]
    return [name for name in dict.fromkeys(found) if not stands_in(name.text, sources)]


def spans(claim: str) -> list[str]:
    """The code in a sentence, as it would stand in a source: without the placeholders."""
    code = (span for ticks, span in _SPAN.findall(claim) if len(ticks) < 3)
    return [text for span in code for part in _PLACEHOLDER.split(span) if (text := plain(part))]


def prose(claim: str) -> str:
    """Without code, addresses, subscripts and the numbers of passages, which claim no figure."""
    text = _NUMBERED.sub(" ", _URL.sub("", claim))
    return _SPAN.sub(lambda span: span[2] if re.fullmatch(r"[\d.,]+ ?\w*", span[2]) else " ", text)


def lines_of(code: str) -> list[str]:
    """Each command or statement, without its prompt, its comment and its line breaks."""
    lines = re.sub(r"[\\^]\s*\n", " ", _COMMENT.sub("", code)).split("\n")
    return [" ".join(line.split()).removeprefix("$ ") for line in lines if _TOKEN.search(line)]


def is_written_in(code: str, text: str) -> bool:
    """Whether each word follows what it follows there. Flags may come in any order."""
    given = {pair for part in _PLACEHOLDER.split(text) for pair in pairwise(_words(part))}
    pairs = (pair for part in _PLACEHOLDER.split(code) for pair in pairwise(_words(part)))
    if not all(pair in given or pair[1].startswith("-") for pair in pairs):
        return False
    return all(stands_in(name, text) for name in _TOKEN.findall(_PLACEHOLDER.sub(" ", code)))


def stands_in(name: str, text: str) -> bool:
    if name.startswith("-"):  # `--force` isn't `--force-all`, and `-la` is `-l` with `-a`
        joined = re.fullmatch("-[a-zA-Z]{2,3}", name)
        if joined and all(stands_in(f"-{letter}", text) for letter in name[1:]):
            return True
        return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))
    if re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", text, re.IGNORECASE):
        return True
    parts = re.split("[.:]", name)
    if parts[1:] and all(parts) and not name[0].isdigit():  # `tool.sources`, as a table and a key
        return all(stands_in(part, text) for part in parts)
    return name.isalpha() and name.islower() and set(terms(name)) <= set(terms(text))


def _words(code: str) -> list[str]:
    return re.findall(f"{_TOKEN.pattern}|[<>!~=]=|[<>]", code)


def _in_span(code: str, sources: str) -> Iterator[Name]:
    """A name that stands alone between backticks is offered as the product's own."""
    alone = re.fullmatch(r"-*\w+(?:[-.:]\w+)*", _PLACEHOLDER.sub("", code).strip(" []()$"))
    if alone and not alone[0][0].isdigit() and not _FILE.fullmatch(alone[0]):
        yield Name(alone[0], True)
    else:
        yield from _in_code(code, sources)


def _in_code(code: str, sources: str) -> Iterator[Name]:
    code = _PLACEHOLDER.sub(" ", code)
    for program, verb in _COMMAND.findall(code):
        if len(_words_after(program, sources)) > 1:  # so it has subcommands
            yield Name(verb, True)
    for flag, value in re.findall(r"(--[\w-]+)[ =]([a-z]+)(?=\s|$)", code):
        if len(_words_after(flag, sources)) > 1:  # so it has a choice of values
            yield Name(value, True)
    for token in _TOKEN.finditer(code):
        line_start = code.rfind("\n", 0, token.start()) + 1
        before, after = code[line_start : token.start()], code[token.end() :]
        is_key = not before.strip(" \t\"'-{") and re.match(r"[\"']?(?: = [\"'\[{\dtf]|: |=)", after)
        is_method = "." in token[0] and after.startswith("(")
        yield Name(
            token[0].rpartition(".")[2] if is_method else token[0],
            bool(token[0].startswith("-") or _VARIABLE.fullmatch(token[0]) or is_key or is_method),
        )


def _words_after(name: str, sources: str) -> set[str]:
    """What follows a name in the sources' code."""
    code = "\n".join(span for _, span in _SPAN.findall(sources))
    return set(re.findall(rf"(?<![\w-]){re.escape(name)}[ =]([a-z]+)\b", code))

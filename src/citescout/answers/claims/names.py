"""Finds the flags, identifiers and commands in a claim that its sources lack."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citescout.documents.readable import plain
from citescout.text.words import key_words, terms

_SPAN = re.compile(r"(`+)(.+?)\1", re.DOTALL)
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]*\)")
_PLACEHOLDER = re.compile(r"<[\w -]+>|\{\{?\s*\w+\s*\}\}?|\b(?:your|my)[-_][\w.-]+", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//)(?:\s.*|!.*)?$", re.MULTILINE)
_TOKEN = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|\w+(?:[-.]\w+)*")
_IN_PROSE = re.compile(
    r"(?<![\w-])--[a-z][\w-]+|\b[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+\b|\b[A-Za-z]\w+(?=\(\))"
)
_VARIABLE = re.compile(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+")
_COMMAND = re.compile(r"^\s*(?:\$ )?([a-z][\w-]*) ([a-z][a-z-]*)(?=\s|$)", re.MULTILINE)
_FILE = re.compile(r".+\.(?:[a-z]{2}|txt|toml|json|ya?ml|csv|log|html|cfg|ini|pem|zip|com|org)")
_INSTRUCTING = frozenset(["add", "call", "e", "g", "pass", "put", "run", "set", "under", "use"])


@dataclass(frozen=True)
class Name:
    text: str
    is_fixed: bool
    """Whether the product decides it, as it does a flag. An argument may be the writer's own."""


def lacking(claim: str, sources: str, *, is_code: bool = False) -> list[Name]:
    """Those that are fixed come first."""
    sources = sources.replace("\\", "")
    if is_code:
        found = list(_in_code(_COMMENT.sub("", unfenced(claim)), sources))
    else:
        found = [name for _, code in _SPAN.findall(claim) for name in _in_span(code, sources)]
        bare = re.sub(r"\w+://\S+", " ", _LINK_TARGET.sub("", _SPAN.sub(" ", claim)))
        found += [Name(text, True) for text in _IN_PROSE.findall(_PLACEHOLDER.sub(" ", bare))]
    absent = (name for name in dict.fromkeys(found) if not stands_in(name.text, sources))
    return sorted(absent, key=lambda name: not name.is_fixed)


def spans(claim: str) -> list[str]:
    """The code in a sentence, as it would stand in a source: without the placeholders."""
    code = (span for ticks, span in _SPAN.findall(claim) if len(ticks) < 3)
    return [text for span in code for part in _PLACEHOLDER.split(span) if (text := plain(part))]


def is_only_code(claim: str) -> bool:
    """Whether a sentence gives something to type, and says nothing of what that does."""
    prose = key_words(f"run {_SPAN.sub(' ', claim)}")
    return bool(spans(claim)) and _INSTRUCTING.issuperset(prose)


def without_code(claim: str) -> str:
    """The prose, whose figures are claimed. Those in code or in brackets may be examples."""
    claim = re.sub(r"\[\d+\]", " ", _LINK_TARGET.sub("", claim))
    return _SPAN.sub(lambda span: span[2] if re.fullmatch(r"[\d.,]+ ?\w*", span[2]) else " ", claim)


def stands_in(name: str, text: str) -> bool:
    if name.startswith("-"):  # `--force` isn't `--force-all`, and `-la` is `-l` with `-a`
        joined = re.fullmatch("-[a-zA-Z]{2,3}", name)
        if joined and all(stands_in(f"-{letter}", text) for letter in name[1:]):
            return True
        return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))
    if re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", text, re.IGNORECASE):
        return True
    if "." in name and not name[0].isdigit():  # `tool.uv.sources`, given as a table and a key
        return all(stands_in(part, text) for part in name.split("."))
    return name.isalpha() and name.islower() and set(terms(name)) <= set(terms(text))


def unfenced(block: str) -> str:
    return re.sub(r"^\s*(?:`{3,}|~{3,}).*$", "", block, flags=re.MULTILINE)


def _in_span(code: str, sources: str) -> Iterator[Name]:
    """A name that stands alone between backticks is offered as the product's own."""
    alone = _TOKEN.fullmatch(_PLACEHOLDER.sub("", code).strip(" []()$"))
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

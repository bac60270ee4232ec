"""Tells the messages that no search answers: small talk, and questions about the files."""

import re
from pathlib import PurePosixPath

from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.documents.structure.document import FRONT_MATTER
from citescout.documents.structure.splitting import split
from citescout.library import Library
from citescout.text.escapes import as_code
from citescout.text.words import FUNCTION_WORDS, words

HELP = 'Ask a question about your documents, or ask "Which documents are there?"'
_LISTED = 40

_HELLO = r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening|day))"
_GREETING = rf"{_HELLO}(?: (?:there|again|all|everyone|team))?"
_THANKS = r"(?:many thanks|thanks|thank you|thx|cheers)(?: a lot| so much| very much| in advance)?"
_SMALL_TALK = re.compile(
    rf"(?:(?:{_GREETING}|{_THANKS}|ok|okay|great|cool|perfect|got it|that help(?:s|ed)|bye|goodbye"
    r"|how are you|that ?(?:s|is|was) (?:helpful|great|useful|perfect|all))"
    r"(?: again| for (?:the|your) help)* ?)+"
)
_PAUSE = r"(?:\s*[,.!:;–—-]+\s|\n)"
_OPENING = re.compile(
    rf"(?:(?P<plain>{_HELLO}(?! world) \w+(?={_PAUSE})|please|quick question)"
    rf"|{_GREETING}|{_THANKS})\b(?P<pause>{_PAUSE})?\s*",
    re.I,
)
_CLOSING = re.compile(
    rf"(?:(?<=[.?!\n])\s*{_THANKS}\b(?:,? \w+){{,4}}|(?:,?\s+(?:{_THANKS}|please|pls))+)[\s.!?]*$",
    re.I,
)
_FILES = r"(?:documents|docs|files|pages|notes)"
_WHICH_FILES = re.compile(
    rf"(?:can you )?(?:(?:list|show)(?: me)?(?: all)?(?: of)?(?: the| my| your)? {_FILES}"
    rf"|(?:which|what|how many) {_FILES} (?:are (?:there|here|available|indexed)"
    r"|(?:do|can) (?:you|i|we) (?:have|see|search|read)))"
)
_ABOUT_A_FILE = re.compile(
    r"(?:please |can you |could you )?(?:summari[sz]e|(?:give me )?(?:an? )?(?:summary|overview) of"
    r"|what(?: is|['’]s) in|tl;?dr(?: of)?"
    r"|what(?: is|['’]s)(?=.* about\W*$)|what does(?=.* say\W*$))"
    r" (?:the )?(?:file |document |page )?(?P<name>.+?)(?: file| document| page)?"
    r"(?: about| say| briefly| for me| in \w+ (?:lines?|sentences?|words))?(?:,? please)?[.?! ]*",
    re.IGNORECASE,
)
_ABOUT_A_THING = re.compile(r"what(?: is|['’]s) in the \w+\W*", re.IGNORECASE)
"""Asks what a backup holds, say, even where there is a `backup.md`."""


def is_small_talk(message: str) -> bool:
    return bool(_SMALL_TALK.fullmatch(" ".join(words(message))))


def without_small_talk(message: str) -> str:
    """Less its greeting and thanks. In "hello world", the first word is part of a name."""
    while (opening := _OPENING.match(message)) and (rest := words(message[opening.end() :])):
        if not (opening["plain"] or opening["pause"] or rest[0] in FUNCTION_WORDS):
            break
        message = message[opening.end() :]
    return _CLOSING.sub("", message)


def direct_reply(library: Library, message: str) -> str | None:
    """The whole answer, if it takes neither a search nor a model."""
    if is_small_talk(message):
        return HELP
    asked = " ".join(words(without_small_talk(message)))
    if not (library.has_documents and _WHICH_FILES.fullmatch(asked)):
        return None
    count, paths = library.sample()
    shown = sorted(paths)[:_LISTED]
    lines = [f"- {as_code(path)}" for path in shown]
    lines += [f"- and {count - len(shown):,} more"] * (count > len(shown))
    opening = "There is one document:" if count == 1 else f"There are {count:,} documents:"
    return "\n".join([opening, "", *lines])


def named_file(library: Library, question: str) -> str | None:
    """The one file that "Summarise X" or "What is in X?" means, by its path or its name."""
    if (found := _ABOUT_A_FILE.fullmatch(question.strip())) is None:
        return None
    name, paths = found["name"].strip("`'\"“”").removeprefix("./"), library.sample()[1]
    wanted = words(name)
    exact = [path for path in paths if path.lower() == name.lower()]
    ending = [path for path in paths if path.lower().endswith(f"/{name.lower()}")]
    alike = [path for path in paths if words(PurePosixPath(path).stem) == wanted]
    fitting = exact or ending or ([] if _ABOUT_A_THING.fullmatch(question.strip()) else alike)
    return fitting[0] if len(fitting) == 1 else None


def file_evidence(library: Library, path: str, budget: int) -> list[Passage]:
    """All of the file if it fits in `budget` characters; otherwise how each section opens."""
    try:
        passages = [p for p in split(library.reader.document(path)) if p.place != FRONT_MATTER]
    except UsageError:  # gone since it was listed, so there is no evidence
        return []
    openings = {passage.heading: passage for passage in reversed(passages)}

    def priority(passage: Passage) -> tuple[bool, int]:
        return openings[passage.heading] != passage, passage.heading.count(" > ")

    kept = set[Passage]()
    for passage in sorted(passages, key=priority):
        if len(passage.text) <= budget or not kept:
            kept.add(passage)
            budget -= len(passage.text)
    return [passage for passage in passages if passage in kept]

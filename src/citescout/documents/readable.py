"""A passage as the encoders read it. They see every passage, so this parses nothing."""

import re

from citescout.core.passage import Passage
from citescout.text.escapes import unescaped

_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{1,500}\)|\*\*|`+")
_MARKUP = re.compile(
    r"</?(?:a|br|div|img|span|t[dhr]|table|tbody|thead)\b[^<>]{0,500}>|[-=_~─]{4,}|[\[\]]"
)


def plain(text: str) -> str:
    """`text` without the markup that would use up an encoder's few hundred tokens."""
    text = unescaped(text)
    return " ".join(_MARKUP.sub(" ", _LINK_TARGET.sub("", text)).replace("\\", "").split())


def readable(passage: Passage) -> str:
    """The heading trail, then the text without its own heading line."""
    first, _, rest = passage.text.replace("\r", "\n").partition("\n")
    title = passage.heading.rpartition(" > ")[2]
    repeats_title = bool(title) and plain(first).strip("# ") == plain(title)
    text = plain(rest if repeats_title else passage.text)
    return f"{plain(passage.heading)}: {text}" if passage.heading else text

"""Tells English, the one language that the entailment model knows, from the others."""

import re

from citescout.text.words import is_latin

_ENGLISH = frozenset(
    """the of and to is are was were be been that this these with for from it its you your by or
    not can has have which when if at on as""".split()  # noqa: SIM905
)
_OTHERS = frozenset(
    """der das und ist sind wird werden nicht ein eine einer einen mit von für auf dem den im zu
    nach bei oder le la les des du une est sont et dans pour pas sur avec au aux el los las una es
    se por para con que del y en de il di che sono della gli um uma os não com em het een van niet
    zijn wordt worden och att är og er ikke som på av jest nie się są na je yang dan untuk
    adalah ve bir için ja ei""".split()  # noqa: SIM905
)
"""Common words of the other languages that are written in Latin letters."""


def is_english(text: str) -> bool:
    """Text with no sign of any language, such as a row of figures, passes."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"\S*\w[-./_]\w\S*", " ", text))
    english = sum(word.lower() in _ENGLISH for word in words)
    others = sum(
        word.islower() and (word in _OTHERS or not word.isascii()) for word in words
    ) + sum(word.lower() in _OTHERS for word in words[:1] if word.istitle())
    return is_latin(text) and others <= english

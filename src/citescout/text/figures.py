"""Finds the figures in a claim that its sources lack, however either writes them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from citescout.text.stems import stem
from citescout.text.words import FUNCTION_WORDS

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_MONTHS = "january february march april may june july august september october november december"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_IMPLIED = (
    {word: n for names in (_ORDINALS, _MONTHS) for n, word in enumerate(names.split(), 1)}
    | {"a": 1, "an": 1, "once": 1, "single": 1, "twice": 2, "both": 2, "dozen": 12, "half": 50}
    | {"no": 0, "none": 0, "midnight": 0, "noon": 12}
)
"""Words of a source that a claim may give as a figure. In a claim they aren't checked."""
_SCALES = {"hundred": 2, "thousand": 3, "k": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_MEASURES = {
    "time": {
        "ms millisecond": "0.001",
        "s sec second": "1",
        "min minute": "60",
        "h hr hour": "3600",
        "d day": "86400",
        "week": "604800",
        "month": "2628000",
        "yr year": "31536000",
    },
    "size": {
        "byte": "1",
        "kb kib kilobyte": "1e3",
        "mb mib megabyte": "1e6",
        "gb gib gigabyte": "1e9",
        "tb tib terabyte": "1e12",
    },
    "length": {
        "mm millimeter millimetre": "0.001",
        "cm centimeter centimetre": "0.01",
        "meter metre": "1",
        "km kilometer kilometre": "1000",
        "inch inches": "0.0254",
        "ft foot feet": "0.3048",
        "mile": "1609",
    },
    "weight": {"mg milligram": "0.001", "g gram": "1", "kg kilogram": "1000", "lb pound": "453.6"},
    "share": {"% percent": "1"},
}
_UNITS = {
    name: (measure, Decimal(size))
    for measure, units in _MEASURES.items()
    for names, size in units.items()
    for name in names.split()
}
_TOLERANCE = Decimal("0.025")
"""Between units, so that a month is 30 days and a gigabyte 1,024 megabytes."""

_FIGURE = re.compile(
    rf"""(?:(?P<digits>\d{{1,3}}(?:[ '’]\d{{3}})+(?!\d)|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)
          | \b(?P<words>(?:{"|".join(_TENS.split())})[- ](?:{"|".join(_SMALL.split()[1:10])})
                       |{"|".join(_WORDS)})\b)
        (?:[ ]?(?P<scale>{"|".join(_SCALES)})\b)?(?:st\b|nd\b|rd\b|th\b)?
        (?=[- ]?(?P<noun>%|[^\W\d_]+)|)""",
    re.IGNORECASE | re.VERBOSE,
)
_THOUSANDS = re.compile(r"\d{1,3}(?:[ '’,.]\d{3})+")


@dataclass(frozen=True)
class Figure:
    written: str
    values: frozenset[Decimal | str]
    """What it may mean: `1.000` is one or a thousand. A version is a string."""
    noun: str
    """The word after it, which may be its unit."""
    before: str
    """The word before it."""
    is_spelled: bool
    is_in_word: bool
    """As in `x86` or `S3`."""

    @property
    def unit(self) -> tuple[str, Decimal] | None:
        """What it measures, and how much of that one of its unit is."""
        noun = self.noun.lower()
        return _UNITS.get(noun) or (_UNITS.get(noun[:-1]) if noun.endswith("s") else None)

    @property
    def with_unit(self) -> str:
        return f"{self.written} {self.noun}".replace(" %", "%") if self.unit else self.written


def lacking(claim: str, sources: str) -> list[Figure]:
    """The claim's figures that the sources don't give, or give only in another unit."""
    given = list(figures(sources))
    words = re.findall(r"[a-z]+", sources.lower())
    loose = {Decimal(_IMPLIED[word]) for word in words if word in _IMPLIED}
    loose |= {
        Decimal(part)  # of a list, a date or a time
        for figure in given
        if "." not in figure.written and not figure.unit
        for part in re.findall(r"\d+", figure.written)
    }
    given += figures(" ".join(re.findall(r"\b(?:an?|per|every|each) \w+", sources)), articles=True)
    return [
        figure
        for figure in figures(claim)
        if not (figure.is_in_word or figure.written.lower() in ("one", "zero", "00"))
        and not any(_agree(figure, other) for other in given)
        and (figure.unit or not figure.values & loose)
    ]


def rival(figure: Figure, claim: str, statement: str) -> Figure | None:
    """The figure that a statement has in the place of the claim's, if there plainly is one."""
    claimed = list(figures(claim))

    def is_rival(other: Figure) -> bool:
        if other.is_in_word or any(_agree(own, other) for own in claimed):
            return False
        if figure.unit and other.unit:
            return figure.unit[0] == other.unit[0] or bool(figure.values & other.values)
        return _same_place(figure, other)

    return next(filter(is_rival, figures(statement)), None)


def stands_in(figure: Figure, text: str) -> bool:
    """Whether the text has the figure beside the same word, as "23 May" and not just any 23."""
    return any(_agree(figure, other) and _same_place(figure, other) for other in figures(text))


def figures(text: str, *, articles: bool = False) -> Iterator[Figure]:
    """With `articles`, "a week" and "every hour" are figures too."""
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"\b(19|20)(\d\d[–/])(\d\d)\b(?![-/])", r"\1\2\1\3", text)  # 2018/19
    if articles:
        text = re.sub(r"\b(?:an?|per|every|each) ", "1 ", text)
    for match in _FIGURE.finditer(text):
        head = text[max(0, match.start() - 30) : match.start()]
        before = re.search(r"([^\W\d_]+)[ :=]*$", head)
        figure = Figure(
            written=match[0],
            values=frozenset(_values(match)),
            noun=match["noun"] or "",
            before=before[1] if before else "",
            is_spelled=bool(match["words"]),
            is_in_word=bool(re.search(r"(?:[A-Za-z_]{2}|[A-UW-Za-uw-z_])$", head)),
        )
        if figure.unit or not articles:
            yield figure


def _values(match: re.Match[str]) -> Iterator[Decimal | str]:
    scale = _SCALES.get((match["scale"] or "").lower(), 0)
    if words := match["words"]:
        total = sum(_WORDS.get(word, 0) for word in re.split("[- ]", words.lower()))
        yield Decimal(total).scaleb(scale)
        return
    digits = match["digits"]
    if _THOUSANDS.fullmatch(digits):
        yield Decimal(re.sub(r"\D", "", digits)).scaleb(scale)
    if digits.count(".") > 1:
        yield digits
        digits = digits.removesuffix(".0")
    if re.fullmatch(r"\d+,\d\d?", digits):  # a decimal comma
        digits = digits.replace(",", ".")
    digits = digits.replace(",", "")
    if re.fullmatch(r"\d+\.[1-4]0", digits) and not scale:
        yield digits  # the version 3.10 isn't 3.1, though 3.0 is 3 and $3.50 is 3.5
    elif re.fullmatch(r"\d*\.?\d+", digits):
        yield Decimal(digits).scaleb(scale)


def _agree(claimed: Figure, given: Figure) -> bool:
    if not (claimed.unit and given.unit) or claimed.unit == given.unit:
        is_series = given.written.startswith(f"{claimed.written}.") and given.written.count(".") > 1
        return is_series or bool(claimed.values & given.values)
    return claimed.unit[0] == given.unit[0] and any(
        abs(one * claimed.unit[1] - other * given.unit[1]) <= _TOLERANCE * other * given.unit[1]
        for one in map(Decimal, filter(_is_number, claimed.values))
        for other in map(Decimal, filter(_is_number, given.values))
    )


def _is_number(value: Decimal | str) -> bool:
    return str(value).count(".") < 2


def _same_place(one: Figure, other: Figure) -> bool:
    return _same_word(one.noun, other.noun) or _same_word(one.before, other.before)


def _same_word(one: str, other: str) -> bool:
    one, other = one.lower(), other.lower()
    return bool(one) and one not in FUNCTION_WORDS and stem(one) == stem(other)

"""Reads amounts, dates and times as values, so that they compare however they are written."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from citescout.text.stems import stem
from citescout.text.words import FUNCTION_WORDS

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
MONTHS = "january february march april may june july august september october november december"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_IMPLIED = (
    {word: n for names in (_ORDINALS, MONTHS) for n, word in enumerate(names.split(), 1)}
    | {"a": 1, "an": 1, "once": 1, "single": 1, "twice": 2, "both": 2, "dozen": 12, "half": 50}
    | {"no": 0, "none": 0, "midnight": 0, "noon": 12}
)
"""Words of a source that a claim may give as a figure. In a claim they aren't checked."""
SCALES = {"hundred": 2, "thousand": 3, "k": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
SHORT_SCALES = {"000": 3, "m": 6, "mn": 6, "b": 9}
"""These are scales only beside the sign of a currency."""
_HEDGES = "about almost approx approximately around circa nearly over roughly some than under"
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
        "Kb kbit kbps kilobit": "125",
        "Mb mbit mbps megabit": "125e3",
        "Gb gbit gbps gigabit": "125e6",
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

_MONTH = "|".join(f"{name[:3].title()}(?:{name[3:]}|\\.)?" for name in MONTHS.split())
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?\b"
_FIGURE = re.compile(
    rf"""(?P<date>(?-i:\b\d{{4}}-[01]\d-[0-3]\d(?!\d) | \b[0-3]?\d/[0-3]?\d/\d{{4}}\b
          | \b(?:{_DAY}[ ](?:of[ ])?(?:{_MONTH})(?!\w) | (?:{_MONTH})[ ]{_DAY}(?![.,]\d))
            (?:,?[ ]\d{{4}}\b)?))
      | \b(?P<hour>[012]?\d)(?=:[0-5]\d\b|(?:\.[0-5]\d)?[ ]?[ap]\.?m\b)
        (?:[:.](?P<minute>\d\d))?(?::\d\d)?(?:[ ]?(?P<half>[ap])(?:m\b|\.m\.))?
      | (?:(?P<digits>\d{{1,3}}(?:[ '’]\d{{3}})+(?!\d)|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)
          | \b(?P<words>(?:{"|".join(_TENS.split())})[- ](?:{"|".join(_SMALL.split()[1:10])})
                       |{"|".join(_WORDS)})\b)
        (?:[ ]?(?P<scale>{"|".join(SCALES)})\b)?(?:st\b|nd\b|rd\b|th\b)?
        (?=[- ]?(?P<noun>%|[^\W\d_]+)|)""",
    re.IGNORECASE | re.VERBOSE,
)
_THOUSANDS = re.compile(r"\d{1,3}(?:[ '’,.]\d{3})+")
_STATED_SCALE = re.compile(r"\b(thousand|[mb]illion)s\b|[$€£(] ?['’]?(000|mn?|bn?|[mb]illion)\b")


@dataclass(frozen=True)
class Figure:
    written: str
    """With its unit."""
    values: frozenset[Decimal | str]
    """What its number may mean: `1.000` is one or a thousand. A version is a string."""
    measure: str = ""
    """Such as `size` or `date`."""
    amounts: frozenset[Decimal] = frozenset()
    """The values in that measure's smallest terms."""
    unit: Decimal = Decimal(1)
    slack: Decimal = Decimal(0)
    """How far it may have been rounded, in its own unit."""
    before: str = ""
    after: str = ""
    """The words beside it."""
    is_spelled: bool = False
    is_incidental: bool = False
    """As in `x86`, "one of them" and "both". A source may give a figure so, but no claim does."""

    @property
    def kind(self) -> str:
        """Only a figure of the same kind could stand in its place."""
        is_year = len(self.written) == 4 and self.written.startswith(("1", "20"))
        return self.measure or ("year" if is_year and self.written.isdigit() else "number")

    def agrees_with(self, source: "Figure") -> bool:
        if not (self.measure and source.measure):
            is_series = source.written.count(".") > 1 and source.written.startswith(
                f"{self.written}."
            )
            near = _within(_numbers(self.values), _numbers(source.values), self.slack)
            return is_series or near or bool(self.values & source.values)
        slack = self.slack * self.unit
        if self.unit != source.unit:
            slack = max(slack, _TOLERANCE * max(source.amounts, default=0))
        return self.measure == source.measure and _within(self.amounts, source.amounts, slack)

    def looks_like(self, other: "Figure") -> bool:
        """Whether it takes no arithmetic to see that two figures which agree are the same."""
        digits = ["".join(filter(str.isdigit, each.written)) for each in (self, other)]
        is_named = self.measure == "date" and any(map(str.isalpha, other.written))
        return digits[0] == digits[1] or self.is_spelled or other.is_spelled or is_named

    def is_rival_of(self, other: "Figure") -> bool:
        """Whether they plainly count one thing, as "40 versions" and "14 versions" do."""
        if self.measure and other.measure:
            return self.measure == other.measure or bool(self.values & other.values)
        is_beside = _same_word(self.after, other.after) or _same_word(self.before, other.before)
        return self.kind == other.kind and (is_beside or self._shape == other._shape != "")

    @property
    def _shape(self) -> str:
        """That of a version or a code, such as 2.14 or 503. Short numbers and years say little."""
        is_telling = self.kind == "number" and len(self.written) > 2 and not self.is_spelled
        return re.sub(r"\d", "0", self.written) if is_telling else ""


def claimed(text: str) -> list[Figure]:
    return [figure for figure in _figures(text) if not figure.is_incidental]


def given(text: str, scale: int = 0) -> list[Figure]:
    """All that a claim may draw from a source, whose labels say that it counts in `10**scale`."""
    found = [
        figure
        if figure.measure or not scale
        else replace(
            figure, values=figure.values | {n.scaleb(scale) for n in _numbers(figure.values)}
        )
        for figure in _figures(text)
    ]
    for noun in re.findall(r"\b(?:an?|per|every|each) (\w+)", text):  # "a week"
        found += [replace(f, is_incidental=True) for f in _figures(f"1 {noun}") if f.measure]
    implied = {_IMPLIED[word] for word in re.findall(r"[a-z]+", text.lower()) if word in _IMPLIED}
    listed = (re.findall(r"\d+", f.written) for f in found if "." not in f.written)
    implied.update(int(part) for parts in listed if len(parts) > 1 for part in parts)
    return [*found, Figure("", frozenset(map(Decimal, implied)), "count", is_incidental=True)]


def scale_in(label: str) -> int:
    """The power of ten that "in millions" or "($'000)" gives the figures under it."""
    found = _STATED_SCALE.search(label.lower())
    return (SCALES | SHORT_SCALES)[found[1] or found[2]] if found else 0


def _figures(text: str) -> Iterator[Figure]:
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"\b(19|20)(\d\d[–/])(\d\d)\b(?![-/])", r"\1\2\1\3", text)  # 2018/19
    for match in _FIGURE.finditer(text):
        if match["date"]:
            yield from _date(match[0])
        elif match["hour"]:
            yield _time(match)
        else:
            yield _amount(match, text[max(0, match.start() - 30) : match.start()])


def _date(written: str) -> Iterator[Figure]:
    """The day of its year, and the year apart, since a source often gives that elsewhere."""
    numbers = re.findall(r"\d+", written)
    small = [int(number) for number in numbers if len(number) < 4]
    months = [n for n, name in enumerate(MONTHS.split(), 1) if name[:3].title() in written]
    readings = [[*months, *small], *[small[::-1]] * ("/" in written)]
    days = frozenset(Decimal(day) for _, day in readings)
    yield Figure(written, days, "date", frozenset(Decimal(100 * m + d) for m, d in readings))
    yield from (Figure(year, frozenset([Decimal(year)])) for year in numbers if len(year) == 4)


def _time(match: re.Match[str]) -> Figure:
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    hours = {hour % 12, hour % 12 + 12}
    if match["half"]:
        hours = {hour % 12 + 12 * (match["half"].lower() == "p")}
    elif hour > 12 or match["hour"].startswith("0"):
        hours = {hour}
    minutes = frozenset(Decimal(60 * each + minute) for each in hours)
    return Figure(match[0], frozenset([Decimal(hour)]), "clock", minutes)


def _amount(match: re.Match[str], head: str) -> Figure:
    before = re.search(r"([^\W\d_]+)(\))?[ :=$€£.]*$", head)
    word, noun, written = before[1] if before else "", match["noun"] or "", match[0]
    scale = SCALES.get((match["scale"] or "").lower(), 0)
    is_money = head.endswith(("$", "€", "£"))
    measure, unit = unit_of(noun)
    if is_money and noun.lower() in SHORT_SCALES:
        scale = SHORT_SCALES[noun.lower()]
    if measure or (scale and not match["scale"]):
        written = match.string[match.start() : match.end("noun")]
    elif before and before[2]:  # under a column such as "Timeout (ms)"
        measure, unit = unit_of(word)
    values = frozenset(_values(match, scale, is_amount=bool(is_money or measure)))
    is_hedged = word.lower() in _HEDGES.split() or head.endswith(("~", "≈"))
    is_rounded = bool(is_hedged or scale or is_money or measure == "share")
    return Figure(
        written,
        values,
        measure,
        frozenset(number * unit for number in _numbers(values)),
        unit,
        _slack(match, scale, is_hedged=is_hedged) if is_rounded else Decimal(0),
        word,
        noun,
        is_spelled=bool(match["words"]),
        is_incidental=match[0].lower() in ("one", "zero")
        or bool(re.search(r"(?:[A-Za-z_]{2}|[A-UW-Za-uw-z_])$", head)),
    )


def unit_of(word: str) -> tuple[str, Decimal]:
    """Its measure and its size. Case tells only a bit from a byte."""
    names = word, word.lower(), word.lower().removesuffix("s")
    return next((_UNITS[name] for name in names if name in _UNITS), ("", Decimal(1)))


def _values(match: re.Match[str], scale: int, *, is_amount: bool) -> Iterator[Decimal | str]:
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
    if re.fullmatch(r"\d+,\d\d?|\d{1,3}(?:\.\d{3})+,\d+", digits):  # a decimal comma
        digits = digits.replace(".", "").replace(",", ".")
    digits = digits.replace(",", "")
    is_version = re.fullmatch(r"\d+\.[1-4]0", digits) and not scale
    if is_version:  # 3.10 isn't 3.1, though 3.0 is 3 and $3.10 is 3.1
        yield digits
    if re.fullmatch(r"\d*\.?\d+", digits) and (is_amount or not is_version):
        yield Decimal(digits).scaleb(scale)


def _slack(match: re.Match[str], scale: int, *, is_hedged: bool) -> Decimal:
    """Half of its last place. After "about" it is nearly all, and final zeros hold no place."""
    digits = (match["digits"] or "").replace(",", "")
    if not digits.replace(".", "", 1).isdecimal():
        return Decimal(0)
    number = Decimal(digits).scaleb(scale)
    place = Decimal(1).scaleb(
        int((number.normalize() if is_hedged else number).as_tuple().exponent)
    )
    return min(place * Decimal("0.99" if is_hedged else "0.5"), number / 10)


def _numbers(values: frozenset[Decimal | str]) -> frozenset[Decimal]:
    return frozenset(value for value in values if isinstance(value, Decimal))


def _within(ones: frozenset[Decimal], others: frozenset[Decimal], slack: Decimal) -> bool:
    return any(abs(one - other) <= slack for one in ones for other in others)


def _same_word(one: str, other: str) -> bool:
    one, other = one.lower(), other.lower()
    return bool(one) and one not in FUNCTION_WORDS and stem(one) == stem(other)

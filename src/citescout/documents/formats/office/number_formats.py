"""A number as a spreadsheet displays it: 0.075 as `7.5%`, and 46023 as `1 Jan 2026`.

The libraries that read workbooks give the stored value and the format's code, and stop there.
ssf would apply the code, but needs Babel, which is 36 MB, and doesn't start with Babel 2.19.
"""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from citescout.documents.structure.blocks import Stored

EPOCH = datetime(1899, 12, 30)
EPOCH_1904 = datetime(1904, 1, 1)

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|([ymdhegb])\1*|a{3,}|s+(?:\.0+)?|.',
    re.I | re.S,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_TIME = re.compile(r"[ymdhegb]+|a{3,}|s+(?:\.0+)?|\[(?:h+|m+|s+)\]", re.I)
_DIGITS = ("0", "#", "?")
_SYSTEM_FORMATS = {
    "mm-dd-yy": "yyyy-mm-dd",
    "m/d/yy": "yyyy-mm-dd",
    "m/d/yy h:mm": "yyyy-mm-dd h:mm",
}
"""These stand for the reader's own short date. ISO's is the one that nobody misreads."""
_ACCOUNTING = '_({0}* #,##0{1}_);_({0}* \\(#,##0{1}\\);_({0}* "-"_)'
_BUILT_IN = {
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00"])),
    **dict.fromkeys((5, 6), '"$"#,##0_);("$"#,##0)'),
    **dict.fromkeys((7, 8), '"$"#,##0.00_);("$"#,##0.00)'),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "yyyy-mm-dd"], 9)),
    **dict(enumerate(["d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM"], 15)),
    **dict(enumerate(["h:mm", "h:mm:ss", "yyyy-mm-dd h:mm"], 20)),
    **dict.fromkeys((37, 38), "#,##0_);(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00_);(#,##0.00)"),
    **dict(enumerate((_ACCOUNTING.format(c, d) for d in ("", ".00") for c in ("", '"$"')), 41)),
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 45)),
    # What these show depends on the reader's language: Chinese, Japanese, Korean or Thai.
    **dict.fromkeys((*range(27, 37), *range(50, 59), *range(71, 75), 81), "yyyy-mm-dd"),
    **dict.fromkeys((32, 33, 75, 76), "h:mm:ss"),
    **dict(enumerate(["0", "0.00", "#,##0", "#,##0.00"], 59)),
    **dict(enumerate(["0%", "0.00%", "# ?/?", "# ??/??"], 67)),
    **dict(enumerate(["yyyy-mm-dd h:mm", "mm:ss", "[h]:mm:ss", "mm:ss.0"], 77)),
}
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)

Tokens = tuple[str, ...]


def displayed(value: float, code: str, epoch: datetime = EPOCH) -> str:
    tokens, sign = _section(value, _sections(_SYSTEM_FORMATS.get(code, code or "General")))
    if tokens == ("General",):
        return _general(value)
    if _is_moment(tokens):
        return _moment(value, tokens, epoch) if 0 <= value < 2_958_466 else _general(value)
    if not any(token in _DIGITS for token in tokens):
        whole = _general(abs(value))
        text = "".join(whole if t.lower() in ("general", "@") else _literal(t) for t in tokens)
    elif "/" in tokens:
        text = _fraction(abs(value), tokens)
    else:
        text = _decimal(Decimal(f"{abs(value):.15g}"), tokens)
    text = " ".join(text.split())
    return sign + text if re.search("[1-9]", text) else text


def stored(value: float, code: str, epoch: datetime = EPOCH) -> Stored:
    """None for a time of day, a number shown as a word, or a whole one that is shown as it is."""
    tokens = _sections(_SYSTEM_FORMATS.get(code, code or "General"))[0]
    if tokens == ("General",):
        return None if value % 1 == 0 else float(_general(value))
    if not _is_moment(tokens):
        is_figure = any(token in _DIGITS or token.lower() == "general" for token in tokens)
        return float(_general(value * 100 ** ("%" in tokens))) if is_figure else None
    units = {token[0].lower() for token in tokens if _TIME.fullmatch(token)}
    if units.isdisjoint("ydeb") or not 0 <= value < 2_958_466:
        return None
    return displayed(
        value, "yyyy-mm-dd" + " hh:mm" * ("h" in units) + ":ss" * ("s" in units), epoch
    )


def code_of(built_in: int) -> str:
    """A workbook names these formats by number alone."""
    return _BUILT_IN.get(built_in, "General")


def serial_of(moment: str, epoch: datetime = EPOCH) -> float:
    """For a date or a time of day that is saved as ISO 8601 writes it."""
    is_time = ":" in moment[:4]
    found = datetime.fromisoformat(f"{epoch:%Y-%m-%d}T{moment.lstrip('T')}" if is_time else moment)
    days = (found.replace(tzinfo=None) - epoch) / timedelta(days=1)
    return days - (epoch == EPOCH and 1 <= days < 61)


@lru_cache(maxsize=1000)
def _sections(code: str) -> tuple[Tokens, ...]:
    sections: list[Tokens] = [()]
    for token in (found[0] for found in _TOKEN.finditer(code)):
        sections[-1:] = [sections[-1], ()] if token == ";" else [(*sections[-1], token)]
    return tuple(sections[:3])


@lru_cache(maxsize=1000)
def _is_moment(tokens: Tokens) -> bool:
    """Among digits, a letter such as the `g` of `0 kg` is only a letter."""
    letters = [token for token in tokens if _TIME.fullmatch(token)]
    is_figure = any(token in _DIGITS or token.lower() == "general" for token in tokens)
    return any(token[0].lower() not in "egba" for token in letters) or (
        bool(letters) and not is_figure
    )


def _section(value: float, sections: tuple[Tokens, ...]) -> tuple[Tokens, str]:
    """The part of the format for this value, and the sign that it leaves to us."""
    sign = "-" * (value < 0)
    conditions = [next(filter(None, map(_CONDITION.fullmatch, s)), None) for s in sections]
    if any(conditions):
        for tokens, test in zip(sections, conditions, strict=True):
            if test is None or _COMPARISONS[test[1]](value, float(test[2])):
                return tokens, "" if {"-", "\\-", "("} & {*tokens[:4]} else sign
        return ("General",), sign
    if value < 0 and len(sections) > 1 and "@" not in sections[1]:
        # Where only its colour would show that it is negative, it needs the sign.
        is_marked = {*map(_literal, sections[1])} != {*map(_literal, sections[0]), ""}
        return sections[1], "" if is_marked else sign
    return sections[2 if value == 0 and len(sections) > 2 else 0], sign


def _literal(token: str) -> str:
    if token[0] == "[":  # a colour, a condition, or a currency with its locale
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return "" if token[0] in "_*" else token.strip('"') if token[0] == '"' else token[-1]


def _general(value: float) -> str:
    return f"{value:.15g}".upper()


def _decimal(value: Decimal, tokens: Tokens) -> str:
    value *= 100 ** tokens.count("%")
    marks = [token.lower() for token in tokens]
    end = next((n for n, mark in enumerate(marks) if mark in ("e+", "e-")), len(tokens))
    tokens, power = tokens[:end], tokens[end + 1 :]
    point = tokens.index(".") if "." in tokens else end
    shape = "".join(token if token in (*_DIGITS, ",", ".") else "x" for token in tokens)
    if scale := re.search(r"(?<=[0#?]),+(?![,0#?])", shape):  # thousands, or millions
        value /= 1000 ** len(scale[0])
    places = sum(token in _DIGITS for token in tokens[point:])
    exponent = ""
    if power:
        step = max(sum(token in _DIGITS for token in tokens[:point]), 1)
        shift = Decimal(f"{value:.{places}e}").adjusted() // step * step if value else 0
        value = value.scaleb(-shift)
        exponent = f"E{'-' if shift < 0 else '+'}{_filled(str(abs(shift)), power)}"
    rounded = value.quantize(Decimal(1).scaleb(-places), context=_ROUNDING)
    whole, _, decimals = f"{rounded:f}".partition(".")
    is_grouped = bool(re.search(r"[0#?],[0#?]", shape[:point]))
    text = _filled(whole.lstrip("0"), tokens[:point], is_grouped=is_grouped)
    digits = iter(decimals.rstrip("0"))
    for token in tokens[point:]:
        if token in _DIGITS:
            text += next(digits, "0" * (token == "0"))
        elif token != ",":
            text += _literal(token)
    return text + exponent


def _filled(digits: str, tokens: Tokens, *, is_grouped: bool = False) -> str:
    """The digits put into their places from the right. The first place takes all that are left."""
    places = [n for n, token in enumerate(tokens) if token in _DIGITS]
    parts = ["" if token in (*_DIGITS, ",") else _literal(token) for token in tokens]
    digits = digits.zfill(tokens.count("0"))
    if is_grouped:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    else:
        for place in reversed(places[1:]):
            digits, parts[place] = digits[:-1], digits[-1:]
    parts.insert(places[0] if places else len(parts), digits)
    return "".join(parts)


def _fraction(value: float, tokens: Tokens) -> str:
    code = "".join(map(_literal, tokens))
    found = re.search(r"([0#?,]+ +)?[0#?]+ */ *([1-9]\d*|[0#?]+)", code)
    if found is None:  # the stroke is text, as in a price per unit
        return _decimal(Decimal(f"{value:.15g}"), tokens)
    if found[2][0] in _DIGITS:
        above, below = Fraction(value).limit_denominator(10 ** len(found[2]) - 1).as_integer_ratio()
    else:
        above, below = round(value * int(found[2])), int(found[2])
    whole, above = divmod(above, below) if found[1] else (0, above)
    text = f"{whole or ''} {above}/{below}" if above else str(whole)
    return code.replace(found[0], text.strip())


def _moment(days: float, tokens: Tokens, epoch: datetime) -> str:
    marks = [token.lower() for token in tokens]
    places = max(len(mark.partition(".")[2]) if mark[0] == "s" else 0 for mark in marks)
    seconds = round(days * 86400, places)
    # Excel counts a 29 February 1900 that never was.
    moment = epoch + timedelta(days=epoch == EPOCH and 0 < days < 60, seconds=seconds)
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & {*marks} else moment.hour
    units = [(n, mark.strip("[")[0]) for n, mark in enumerate(marks) if _TIME.fullmatch(mark)]
    order = f" {''.join(unit for _, unit in units)} "
    minutes = {n for i, (n, _) in enumerate(units) if order[i] == "h" or order[i + 2] == "s"}
    text = ""
    for n, mark in enumerate(marks):
        unit, width = mark[0], len(mark.partition(".")[0])
        if mark in ("am/pm", "a/p"):
            text += mark.upper().split("/")[moment.hour >= 12]
        elif not _TIME.fullmatch(mark):
            text += _literal(tokens[n])
        elif unit == "[":
            text += f"{int(seconds // {'h': 3600, 'm': 60, 's': 1}[mark[1]]):0{width - 2}}"
        elif unit in "yegb":  # the year of an era is given as the year that everybody knows
            text += "" if unit == "g" else f"{moment:%y}" if mark in ("y", "yy") else f"{moment:%Y}"
        elif unit == "a":
            text += f"{moment:%a}"
        elif unit in "md" and width > 2:
            text += moment.strftime({"m": "%b%B", "d": "%a%A"}[unit][2 * (width > 3) :][:2])
        else:
            month = moment.minute if n in minutes else moment.month
            count = {"m": month, "d": moment.day, "h": hour, "s": moment.second}[unit]
            text += f"{count:0{min(width, 2)}}"
            text += f".{moment:%f}"[: places + 1] if "." in mark else ""
    return text.strip()

"""What the characters of symbol fonts show: in Symbol, `£` is `≤` and `m` is `μ`."""

import re
from string import ascii_letters

_FONTS = {
    "symbol": str.maketrans(
        ascii_letters + "£³¹±´¸»¥°®¬«·Öå¶º",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥≠±×÷≈∞°→←↔•√∑∂≡",
    ),
    "wingdings": str.maketrans("þýxo¨qrüû§àßèJLnl", "☒☒☒☐☐☐☐✓✗•→←→☺☹■●"),
    "webdings": str.maketrans("acgr", "✓☐■✗"),
    "wingdings 2": str.maketrans("RSTQ£*PO", "☒☒☒☒☐☐✓✗"),
}
_PRIVATE = {0xF000 + code: code for code in range(256)}  # where Office often keeps them


def field_symbol(instruction: str) -> str:
    """A `SYMBOL` field has no result, and shows the character that its instruction names."""
    found = re.match(r'\s*SYMBOL +(\d{2,5})\b(?:.*?\\f +"([^"]*)")?', instruction)
    return in_font(chr(int(found[1])), found[2] or "") if found else ""


def in_font(text: str, font: str) -> str:
    table = _FONTS.get(font.lower())
    return text.translate(_PRIVATE).translate(table) if table else text

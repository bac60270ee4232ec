"""What the characters of symbol fonts show: in Symbol, `£` is `≤` and `m` is `μ`."""

from string import ascii_letters

_FONTS = {
    "symbol": str.maketrans(
        ascii_letters + "£³¹±´¸»¥°®¬«·Öå¶º",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥≠±×÷≈∞°→←↔•√∑∂≡",
    ),
    "wingdings": str.maketrans("þýxo¨qrüû§àßèJL", "☒☒☒☐☐☐☐✓✗•→←→☺☹"),
    "wingdings 2": str.maketrans("RSTQ£*PO", "☒☒☒☒☐☐✓✗"),
}
_PRIVATE = {0xF000 + code: code for code in range(256)}  # where Office often keeps them


def in_font(text: str, font: str) -> str:
    table = _FONTS.get(font.lower())
    return text.translate(_PRIVATE).translate(table) if table else text

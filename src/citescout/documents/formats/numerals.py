"""The ways in which a list counts."""

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)


def numeral(count: int, style: str) -> str:
    """`style` is how the list writes its first item: `1`, `01`, `1st`, `a`, `A`, `i` or `I`."""
    if style == "01":
        return f"{count:02}"
    if style == "1st":
        endings = {} if count % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
        return f"{count}{endings.get(count % 10, 'th')}"
    if style not in ("a", "A", "i", "I") or not 0 < count < 4000:
        return str(count)
    if style.lower() == "a":
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    else:
        text = ""
        for value, letters in _ROMAN.items():
            times, count = divmod(count, value)
            text += letters * times
    return text.upper() if style.isupper() else text

"""What stands in text for a style whose loss would change the meaning, in every format."""

import re


def box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def note_mark(label: object) -> str:
    """Apart from the figure before it, and unlike both an exponent and a citation."""
    return f" [note {label}]"


def raised(before: str, text: str) -> str:
    """Raised text with a `^` if it needs one, or 10³ would read as 103. The `st` of 1st doesn't."""
    if before[-1:].strip() and re.fullmatch(r"[-−]?\d*[a-z] ?[-+−] ?\w+", text):
        return f"^({text})"
    is_exponent = re.match(r"[-+−–(]?\d|[a-z]$", text) and before[-1:].strip()
    return f"^{text}" if is_exponent else text


def lowered(before: str, text: str) -> str:
    """H₂O reads well enough as H2O, but 101₂ is not 1012."""
    return f"_{text}" if before[-1:].isdigit() and text[:1].isdigit() else text

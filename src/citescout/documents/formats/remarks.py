"""Tells the user what a reader has left out of a file."""

from collections import Counter


def remark_on(left_out: Counter[str]) -> str:
    """`left_out` counts things by a noun whose plural ends in `s`."""
    things = [f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in left_out.items() if count]
    return f"not read: {', '.join(things)}" if things else ""

"""Margins that are declared before a run, so that its result can't choose them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citescout.core.errors import UsageError
from citescout.evaluation.metrics import Estimate, known_metric

_FORM = re.compile(
    r"(?:(?P<metric>[\w@]+):)?(?P<arms>.+?)(?P<sign>[<>]=)(?P<margin>[-+]?(?:\d+\.?\d*|\.\d+))"
)


@dataclass(frozen=True)
class Requirement:
    text: str
    metric: str
    arm: str
    baseline: str | None
    margin: float
    at_least: bool

    def is_met_by(self, value: float) -> bool:
        return value >= self.margin if self.at_least else value <= self.margin

    def is_settled_by(self, found: Estimate) -> bool:
        """Whether the whole interval meets it, and not only the mean."""
        return self.is_met_by(found.low) and self.is_met_by(found.high)


def parse_requirement(text: str, arms: Sequence[str], default_metric: str) -> Requirement:
    """`[METRIC:]ARM[-BASELINE]>=MARGIN`, or the same with `<=`."""
    if not (form := _FORM.fullmatch("".join(text.split()))):
        raise UsageError(
            f"Can't read the requirement {text!r}. Write it like 'fanout-grep>=0.15' or "
            "'tokens:fanout<=4000', in quotes so that the shell leaves it alone."
        )
    # Names may hold hyphens themselves, so the text is compared with every reading.
    readings: dict[str, tuple[str, str | None]] = {
        f"{arm}-{other}": (arm, other) for arm in arms for other in arms if other != arm
    }
    readings |= {arm: (arm, None) for arm in arms}
    if form["arms"] not in readings:
        raise UsageError(
            f"The requirement {text!r} must name one or two of the arms being run: "
            f"{', '.join(arms)}. Correct it, or add to --arms."
        )
    metric = known_metric(form["metric"] or default_metric)
    margin, at_least = float(form["margin"]), form["sign"] == ">="
    return Requirement(text, metric, *readings[form["arms"]], margin, at_least)

"""Lays out the plot of quality against tokens, in the units of its SVG."""

import math
from dataclasses import dataclass

from citescout.evaluation.summary import Summary

LEFT, RIGHT, TOP, BOTTOM = 64, 600, 16, 300
LINE = 16
"""The height of a label."""


@dataclass(frozen=True)
class Point:
    arm: str
    x: float
    y: float
    low: float
    high: float
    label_y: float
    """Labels stand in a column beside the plot, since arms often fall on the same spot."""
    is_sound: bool


@dataclass(frozen=True)
class Plot:
    x_title: str
    y_title: str
    x_ticks: dict[str, float]
    y_ticks: dict[str, float]
    points: list[Point]
    left: int = LEFT
    right: int = RIGHT
    top: int = TOP
    bottom: int = BOTTOM

    @property
    def height(self) -> float:
        return max(self.bottom + 48, self.points[-1].label_y + LINE)


def plot_of(summary: Summary) -> Plot | None:
    arms = [arm for arm in summary.arms if summary.metric in arm.metrics]
    if not arms:
        return None
    # With no model every arm spends nothing, and what differs is how much it hands to a reader.
    measure, title = "tokens", "model tokens a question"
    if not any(arm.metrics["tokens"].mean for arm in arms):
        measure, title = "text_tokens", "tokens of text returned a question (no model was used)"
    spent = {a.name: a.metrics[measure].mean if measure in a.metrics else 0 for a in arms}
    across = _ticks(max(spent.values()))
    up = _ticks(max(1, *(arm.metrics[summary.metric].high for arm in arms)))

    def x(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * value / across[-1], 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * value / up[-1], 1)

    points: list[Point] = []
    for arm in sorted(arms, key=lambda arm: -arm.metrics[summary.metric].mean):
        found = arm.metrics[summary.metric]
        label_y = max(y(found.mean), points[-1].label_y + LINE if points else TOP)
        heights = y(found.mean), y(found.low), y(found.high), label_y
        points.append(Point(arm.name, x(spent[arm.name]), *heights, is_sound=not arm.alarms))
    return Plot(
        title,
        summary.metric,
        {f"{t:,g}": x(t) for t in across},
        {f"{t:,g}": y(t) for t in up},
        points,
    )


def _ticks(largest: float) -> list[float]:
    """Up to six round numbers, from 0 to `largest` or just past it."""
    largest = max(largest, 1)
    unit = 10.0 ** math.floor(math.log10(largest / 5))
    step = next(size * unit for size in (1, 2, 5, 10) if size * unit * 5 >= largest)
    return [n * step for n in range(math.ceil(largest / step) + 1)]

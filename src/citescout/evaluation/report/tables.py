"""A summary as tables of plain text, which the terminal and the page both draw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from citescout.evaluation.metrics import ANSWERS, GROUPS, HEADLINES, Estimate, shown, shown_interval
from citescout.evaluation.summary import Check, Comparison, Summary


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Cell]]
    """By their headings."""


def headlines_of(summary: Summary) -> list[Table]:
    """What leads the report: whether answers cite the gold, and whether refusals are right."""
    differences = (_differences(metric, summary.answer_comparisons) for metric in HEADLINES)
    return [table for table in (_group(summary, ANSWERS), *differences) if table.rows]


def tables_of(summary: Summary) -> list[Table]:
    """What follows the headlines."""
    groups = [_group(summary, title) for title in GROUPS if title != ANSWERS]
    tables = [*groups, *_breakdowns(summary), _differences(summary.metric, summary.comparisons)]
    return [table for table in tables if table.rows]


def facts_of(summary: Summary) -> list[str]:
    models = {arm.conditions["model"] for arm in summary.arms} - {"none"}
    facts = [
        f"{summary.questions:,} questions",
        summary.labels,
        f"model {', '.join(sorted(models)) or 'none'}",
        f"judge {summary.judge} ({summary.judge_tokens:,} tokens)" if summary.judge else "",
        f"corpus {summary.corpus_hash}",
    ]
    return list(filter(None, facts))


def finding_of(check: Check) -> str:
    """What a requirement was held against, in words."""
    parts = [check.remark]
    if found := check.found:
        interval = shown_interval(check.metric, found)
        parts.insert(0, f"{check.metric} {shown(check.metric, found.mean)} ({interval})")
    return "; ".join(filter(None, parts))


def _group(summary: Summary, title: str) -> Table:
    spends = any(arm.tokens_per_node for arm in summary.arms)
    names = [name for name in GROUPS[title] if spends or name not in ("tokens", "cost")]
    cells = {
        arm.name: {name: _cell(name, arm.metrics[name]) for name in names if name in arm.metrics}
        for arm in summary.arms
    }
    judged = f" by {summary.judge}" if title == "Model-judged" else ""
    return _by_arm(title + judged, cells, names)


def _breakdowns(summary: Summary) -> Iterator[Table]:
    metric, arms = summary.metric, summary.arms
    kinds = {a.name: {kind: _cell(metric, e) for kind, e in a.by_kind.items()} for a in arms}
    if len((by_kind := _by_arm(f"{metric} by kind of question", kinds)).rows) > 1:
        yield by_kind
    nodes = {a.name: {n: Cell(f"{t:,.0f}") for n, t in a.tokens_per_node.items()} for a in arms}
    yield _by_arm("Tokens per node", nodes)
    use = {a.name: {t: Cell(f"{n}/{a.questions}") for t, n in a.tool_use.items()} for a in arms}
    yield _by_arm("Questions on which a tool or signal was used", use)
    ranks = {
        arm.name: {f"top {k}": Cell(f"{share:.3f}") for k, share in found.within.items()}
        | {"95% of those found by": Cell(str(found.most)), "none past": Cell(str(found.last))}
        for arm in arms
        if (found := arm.gold_ranks)
    }
    cutoffs = sorted({k for arm in arms if arm.gold_ranks for k in arm.gold_ranks.within})
    yield _by_arm("Gold by rank of passage", ranks, [f"top {k}" for k in cutoffs])


def _differences(metric: str, comparisons: Sequence[Comparison]) -> Table:
    rows = {
        f"{c.arm} − {c.baseline}": [
            _cell(c.metric, c.difference, signed=True),
            Cell(f"{c.wins}/{c.losses}/{c.difference.n - c.wins - c.losses}"),
            Cell(c.verdict),
        ]
        for c in comparisons
        if c.metric == metric
    }
    columns = ["difference", "higher/lower/level", "verdict"]
    return Table(f"Paired differences in {metric}", columns, rows)


def _by_arm(
    title: str, cells: Mapping[str, Mapping[str, Cell]], order: Sequence[str] = ()
) -> Table:
    """A column for each arm, and a row for each heading, that has anything in it."""
    arms = [arm for arm, own in cells.items() if own]
    present = [heading for own in cells.values() for heading in own]
    headings = dict.fromkeys(heading for heading in (*order, *present) if heading in present)
    return Table(title, arms, {h: [cells[arm].get(h, Cell("")) for arm in arms] for h in headings})


def _cell(metric: str, found: Estimate, *, signed: bool = False) -> Cell:
    """Scores that are all alike resample to a point, which would pass for certainty."""
    interval = shown_interval(metric, found, signed=signed) if found.low < found.high else ""
    return Cell(shown(metric, found.mean, signed=signed), interval)

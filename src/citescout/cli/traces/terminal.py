"""Threads as tables and trees."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from rich import box
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from citescout.cli.display import STATUS_STYLES, dollars, total
from citescout.cli.output import counted, inline, place_of
from citescout.cli.verdicts import in_brief
from citescout.core.ledger import Entry
from citescout.core.usage import Usage
from citescout.evidence.previews import excerpt
from citescout.threads.traces import Trace, TracedQuestion

Totals = dict[tuple[str, str, str], Usage]
"""By day, model and role."""


def when(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).strftime("%Y-%m-%d %H:%M")


def listing(traces: Sequence[Trace]) -> Table:
    table = _table(["thread", "last asked"], ["questions", "tokens", "cost"])
    table.add_column("first question", no_wrap=True, ratio=1)
    table.expand = True
    for trace in traces:
        asked, usage = trace.questions, trace.usage
        table.add_row(
            Text(inline(trace.name)),
            when(asked[-1].started) if asked else "",
            *(str(len(asked)), f"{usage.total_tokens:,}", dollars(usage.cost)),
            Text(inline(asked[0].text) if asked else ""),
        )
    return table


def tree(trace: Trace) -> Tree:
    about = f"  {counted(len(trace.questions), 'question')}, {total(trace.usage)}"
    root = Tree(Text.assemble((inline(trace.name), "bold"), (about, "dim")))
    for question in trace.questions:
        _add_question(root, question)
    return root


def step_label(step: Entry) -> str:
    """What a step was, in a few words."""
    if step["action"] == "model":
        about = "about " * step["estimated"]
        return f"{step['model']}, {about}{step['input_tokens']:,} in, {step['output_tokens']:,} out"
    return f"{step['action']}: {step['detail']}"


def totals(traces: Sequence[Trace]) -> Totals:
    groups = defaultdict(list)
    for step in (step for trace in traces for step in trace.steps if step["calls"]):
        role = step["node"].partition(" ")[0]
        groups[when(step["started"])[:10], step["model"], role].append(step | {"node": role})
    return {key: Usage.of(groups[key]) for key in sorted(groups)}


def totals_table(traces: Sequence[Trace]) -> Table:
    table = _table(["day", "model", "node"], ["calls", "input", "output", "cost"])
    table.columns[1].no_wrap, table.columns[1].overflow = False, "fold"
    for (day, model, role), usage in totals(traces).items():
        (node,) = usage.nodes
        counts = (f"{n:,}" for n in (node.calls, node.input_tokens, node.output_tokens))
        table.add_row(day, Text(inline(model)), role, *counts, dollars(node.cost))
    everything = Usage.of(step for trace in traces for step in trace.steps)
    table.caption, table.caption_justify = f"In all: {total(everything)}", "left"
    return table


def _add_question(root: Tree, question: TracedQuestion) -> None:
    facts = f"{when(question.started)}, {question.seconds:.1f} s, {total(Usage.of(question.steps))}"
    status = (question.status, STATUS_STYLES.get(question.status, "red"))
    title = (inline(excerpt(question.text, "", 200)), "bold")
    branch = root.add(Text.assemble(title, "\n", status, (f"  {facts}", "dim")))
    nodes: dict[str, Tree] = {}
    for step in question.steps:
        if step["node"] not in nodes:
            parent = nodes.get("coordinator", branch)
            spent = Usage.of(s for s in question.steps if s["node"] == step["node"]).nodes[0]
            tokens = spent.input_tokens + spent.output_tokens
            about = f"  {tokens:,} tokens, {spent.seconds:.1f} s"
            nodes[step["node"]] = parent.add(Text.assemble((step["node"], "cyan"), (about, "dim")))
        line = Text.assemble(inline(step_label(step)), (f"  {step['seconds']:.1f} s", "dim"))
        leaf = nodes[step["node"]].add(line)
        for call in step["detail"].splitlines() if step["action"] == "model" else []:
            leaf.add(Text(inline(call), "dim"))
    if answer := question.answer:
        leaf = branch.add(Text(inline(excerpt(answer.text, "", 300))))
        for c in answer.citations:
            where = place_of(c.path, c.first_line, c.last_line, c.place)
            leaf.add(Text(inline(f"[{c.number}] {where}"), "dim"))
        for line in in_brief(answer.claims):
            leaf.add(line)
        for warning in answer.fresh_warnings:
            leaf.add(Text(inline(warning), "yellow"))


def _table(words: Sequence[str], figures: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
    for name in (*words, *figures):
        table.add_column(name, justify="right" if name in figures else "left", no_wrap=True)
    return table

"""Threads as one HTML page that needs nothing else: a lane for each node, a bar for each step."""

from collections.abc import Sequence
from html import escape

from citescout.cli.display import total
from citescout.cli.output import counted, place_of
from citescout.cli.traces.terminal import step_label, when
from citescout.core.ledger import Entry
from citescout.core.usage import Usage
from citescout.threads.traces import Trace, TracedQuestion

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>citescout trace</title>
<style>
:root { color-scheme: light dark; --rule: #8884; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
section { border-top: 1px solid var(--rule); padding: .5rem 0 1rem; overflow-wrap: anywhere; }
h2 { font-size: 1.1rem; margin-bottom: 0; }
.quiet { opacity: .7; }
.lanes { display: grid; grid-template-columns: max-content 1fr max-content; gap: .3rem 1rem; }
.lanes > :nth-child(3n) { text-align: right; }
.track { position: relative; background: #8881; }
.axis { display: flex; justify-content: space-between; border-top: 1px solid var(--rule); }
.bar { position: absolute; height: 100%; min-width: 3px; border-radius: 3px; }
.key { padding: 0 .5em; border-radius: 3px; }
.model { background: #3b6fd4; color: #fff; }
.search { background: #1f8a5b; color: #fff; }
.evidence { background: #e0a030; color: #000; }
.web { background: #8250c4; color: #fff; }
.rejected { background: #6b6b6b; color: #fff; }
.failed { background: #c93434; color: #fff; }
blockquote { white-space: pre-wrap; margin: 1rem 0; padding-left: 1rem; border-left: 3px solid var(--rule); }
td { padding-right: 1rem; vertical-align: top; white-space: pre-wrap; }
td:not(:last-child) { white-space: nowrap; }
</style>
"""  # noqa: E501
_KEY = " ".join(
    f'<span class="key {kind}">{kind}</span>'
    for kind in ("model", "search", "evidence", "web", "rejected", "failed")
)


def timeline(traces: Sequence[Trace]) -> str:
    parts = [_HEAD]
    for trace in traces:
        about = f"{counted(len(trace.questions), 'question')}, {total(trace.usage)}"
        parts.append(f'<h1>{escape(trace.name)}</h1><p class="quiet">{about}</p><p>{_KEY}</p>')
        parts += map(_question, trace.questions)
    return "\n".join(parts)


def _question(question: TracedQuestion) -> str:
    usage = Usage.of(question.steps)
    lanes = []
    for node in usage.nodes:
        bars = "".join(_bar(s, question) for s in question.steps if s["node"] == node.name)
        tokens = node.input_tokens + node.output_tokens
        lanes.append(f'<div>{node.name}</div><div class="track">{bars}</div><div>{tokens:,}</div>')
    axis = f'<div class="axis quiet"><span>0</span><span>{question.seconds:.1f} s</span></div>'
    rows = "".join(
        f"<tr><td>{step['started'] - question.started:.2f} s<td>{step['node']}<td>{_about(step)}"
        for step in question.steps
    )
    return (
        f"<section><h2>{escape(question.text)}</h2>"
        f'<p class="quiet">{question.status}, {when(question.started)}, {total(usage)}</p>'
        f'<div class="lanes">{"".join(lanes)}<div></div>{axis}<div class="quiet">tokens</div></div>'
        f"{_answer(question)}<details><summary>Steps</summary><table>{rows}</table></details>"
        "</section>"
    )


def _bar(step: Entry, question: TracedQuestion) -> str:
    span = question.seconds or 1
    left, width = (step["started"] - question.started) / span, step["seconds"] / span
    return (
        f'<div class="bar {"failed" if step["failed"] else step["action"]}" title="{_about(step)}" '
        f'style="left: {left:.2%}; width: {width:.2%}"></div>'
    )


def _about(step: Entry) -> str:
    calls = f"\n{step['detail']}" if step["action"] == "model" and step["detail"] else ""
    return escape(f"{step_label(step)} ({step['seconds']:.2f} s){calls}")


def _answer(question: TracedQuestion) -> str:
    if not (answer := question.answer):
        return ""
    notes = [
        f"[{c.number}] {place_of(c.path, c.first_line, c.last_line, c.place)}"
        for c in answer.citations
    ]
    lines = "<br>".join(map(escape, [*notes, *answer.fresh_warnings]))
    return f'<blockquote>{escape(answer.text)}</blockquote><p class="quiet">{lines}</p>'

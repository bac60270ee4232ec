"""The HTML report: one file, with no script, that loads nothing."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from citescout.evaluation.metrics import shown
from citescout.evaluation.records import Record
from citescout.evaluation.report.plot import plot_of
from citescout.evaluation.report.tables import facts_of, finding_of, headlines_of, tables_of
from citescout.evaluation.run import EvalRun
from citescout.evaluation.summary import Summary


def render_page(run: EvalRun, summary: Summary) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    source = (files("citescout.evaluation.report") / "page.html").read_text(encoding="utf-8")
    return environment.from_string(source).render(
        run=run,
        summary=summary,
        facts=facts_of(summary),
        headlines=headlines_of(summary),
        tables=tables_of(summary),
        plot=plot_of(summary),
        finding_of=finding_of,
        gist=_gist,
        shown=shown,
    )


def _gist(record: Record, metric: str) -> tuple[str, bool]:
    """A word for how an attempt went, and whether that was badly."""
    scores = record.all_scores
    if record.error:
        return "failed", True
    if "refused_unanswerable" in scores:
        return ("refused", False) if scores["refused_unanswerable"] else ("answered", True)
    if scores.get("answered_answerable") == 0:
        return "refused", True
    if (cited := scores.get("gold_cited")) is not None:
        return {0.0: "cites no gold", 1.0: "cites the gold"}.get(cited, "cites some"), not cited
    return (shown(metric, scores[metric]), not scores[metric]) if metric in scores else ("", False)

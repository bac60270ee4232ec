"""`citescout eval`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from citescout.cli.eval import gaps, sets
from citescout.cli.eval.options import add_jobs, at_least_one, comma_separated, visible_progress
from citescout.cli.options import (
    ASKING,
    SOURCE,
    Commands,
    Options,
    add_command,
    add_json,
    given_settings,
)
from citescout.cli.output import print_json, warn
from citescout.config.loading import load_settings
from citescout.core.errors import UsageError

if TYPE_CHECKING:  # every command imports this module, so the rest is imported when it is run
    from citescout.evaluation.run import EvalPlan
    from citescout.evaluation.sets.layout import QuestionSet
    from citescout.evaluation.tracking import Tracker

SHIPPED_SET = Path("evalsets/quillfeed")
ARMS = "grep,keyword,hybrid,rag,fanout"
METRIC = "recall@5"


def add_to(commands: Commands) -> None:
    shared = (name for name in (*SOURCE, "ranking", *ASKING) if name != "mode")
    parser = add_command(commands, "eval", evaluate_set, *shared)
    parser.epilog = (
        "To make a set, see `citescout eval make -h` and `citescout eval from-git -h`. "
        "To list what the docs leave unanswered, see `citescout eval gaps -h`."
    )
    verbs = parser.add_verbs()
    sets.add_to(verbs)
    gaps.add_to(verbs)
    add = parser.add_argument
    add(
        "set",
        nargs="?",
        type=Path,
        default=SHIPPED_SET,
        metavar="SET",
        help=f"a set's folder, a BEIR folder, or a CSV or JSON Lines file (default: {SHIPPED_SET})",
    )
    add(
        "--arms",
        type=comma_separated,
        default=ARMS,
        metavar="A,B",
        help="grep, keyword, vector, hybrid, rag, fanout, direct, files, closed-book or oracle, "
        f"each with any settings of its own, as in fanout+effort=low (default: {ARMS})",
    )
    add(
        "--metric",
        default=METRIC,
        help=f"what to compare all arms by, and what a --require means if it names no metric "
        f"(default: {METRIC})",
    )
    add(
        "--require",
        action="append",
        default=[],
        metavar="MARGIN",
        help="fail unless this holds, as in 'fanout-grep>=0.15' or 'tokens:fanout<=4000'; "
        "can be repeated",
    )
    add("--judge", metavar="SPEC", help="a model that grades the answers")
    add("--report", type=Path, metavar="FILE", help="write an HTML page with every transcript")
    add("--langsmith", action="store_true", help="upload the set, and each arm as an experiment")
    add("-k", type=at_least_one, default=30, metavar="N", help="results a search (default: 30)")
    add("--first", type=at_least_one, metavar="N", help="use only the first N questions")
    add("--no-history", action="store_true", help="put each question without its earlier turns")
    add("--embed", action="store_true", help="compute vectors, however many")
    add("--records", type=Path, metavar="DIR", help="where to keep attempts, to resume from")
    add("--fresh", action="store_true", help="don't resume: put every question again")
    add_jobs(parser)
    add_json(parser)


def evaluate_set(options: Options) -> int:
    """Compare strategies on a set of questions about your documents."""
    from citescout.evaluation.metrics import known_metric
    from citescout.evaluation.requirements import parse_requirement
    from citescout.evaluation.run import evaluate
    from citescout.evaluation.summary import summarise

    questions = _questions(options)
    plan, metric = _plan(options, questions), known_metric(options.metric)
    names = [arm.name for arm in plan.arms]
    requirements = [parse_requirement(text, names, metric) for text in options.require]
    if options.report and (options.report.is_dir() or not options.report.parent.is_dir()):
        raise UsageError(f"Can't write {options.report}. Name a file in a folder that exists.")

    with _tracker(options, questions) as tracker, visible_progress() as progress:
        run = evaluate(questions, plan, progress, tracker)
    summary = summarise(run, metric, requirements)
    if options.json:
        print_json(asdict(summary) | {"passed": summary.passed})
    else:
        from citescout.cli.eval.display import print_summary

        print_summary(summary)
    if options.report:
        from citescout.evaluation.report.page import render_page

        options.report.write_bytes(render_page(run, summary).encode(errors="replace"))
        warn(f"Wrote {options.report}.", label="citescout")
    if resumed := sum(arm.resumed for arm in summary.arms):
        warn(f"Resumed {resumed:,} attempts; --fresh makes them again.", label="citescout")
    for warning in summary.warnings:
        warn(warning)
    for alarm in summary.alarms:
        warn(alarm, label="DO NOT TRUST")
    if unmet := [check.requirement for check in summary.checks if not check.passed]:
        warn(f"Not met: {', '.join(unmet)}.", label="error")
    return 0 if summary.passed else 1


def _questions(options: Options) -> "QuestionSet":
    from citescout.evaluation.sets.layout import read_set

    whole = read_set(options.set)
    chosen = whole.questions[: options.first]
    if options.no_history:
        chosen = tuple(replace(question, history=()) for question in chosen)
    return replace(whole, questions=chosen)


def _plan(options: Options, questions: "QuestionSet") -> "EvalPlan":
    from citescout.evaluation.arms.catalogue import parse_arms
    from citescout.evaluation.run import EvalPlan

    settings = load_settings(**given_settings(options) | {"docs": options.docs or questions.corpus})
    if not settings.docs:
        raise UsageError(f"{options.set} has no corpus folder. Name the documents with --docs DIR.")
    return EvalPlan(
        parse_arms(options.arms, settings),
        settings,
        depth=options.k,
        judge=options.judge,
        jobs=options.jobs,
        embed=options.embed,
        folder=options.records,
        fresh=options.fresh,
    )


@contextmanager
def _tracker(options: Options, questions: "QuestionSet") -> Iterator["Tracker"]:
    from citescout.evaluation.tracking import Experiments, Untracked

    if not options.langsmith:
        yield Untracked()
        return
    experiments = Experiments(questions)
    yield experiments
    experiments.finish()
    names = ", ".join(experiments.names.values())
    warn(f"Sent {names} to the LangSmith dataset {experiments.dataset}.", label="citescout")

"""`citescout eval make` and `citescout eval from-git`."""

from collections import Counter
from pathlib import Path

from citescout.cli.eval.options import add_jobs, at_least_one, comma_separated, visible_progress
from citescout.cli.options import (
    MODEL,
    SOURCE,
    Commands,
    Options,
    Parser,
    add_command,
    add_json,
    given_settings,
)
from citescout.cli.output import inline, print_json, warn
from citescout.config.loading import load_settings
from citescout.core.errors import CitescoutError, UsageError
from citescout.library import open_folder
from citescout.stores.notices import warnings_of

KINDS = ("single_hop", "multi_hop", "ambiguous", "unanswerable")


def add_to(verbs: Commands) -> None:
    parser = add_command(verbs, "make", make, *SOURCE, "paths", "ranking", *MODEL)
    _add_output(parser)
    parser.add_argument(
        "--kinds",
        type=comma_separated,
        default=KINDS,
        metavar="A,B",
        help=f"which to write, in equal shares (default: {','.join(KINDS)})",
    )
    parser.add_argument("--seed", type=int, default=0, help="chooses the passages (default: 0)")
    add_jobs(parser)

    parser = add_command(verbs, "from-git", from_git)
    parser.add_argument(
        "repository", type=Path, metavar="REPO", help="a git repository on this machine"
    )
    _add_output(parser)
    parser.add_argument("--rev", default="HEAD", help="a revision or range (default: HEAD)")
    parser.add_argument(
        "--max-files",
        type=at_least_one,
        default=10,
        metavar="N",
        help="pass over commits that change more (default: 10)",
    )
    parser.add_argument(
        "--semantic",
        type=at_least_one,
        metavar="N",
        help="of the tasks made, keep the N easiest by meaning and hardest by keyword",
    )


def _add_output(parser: Parser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new set")
    parser.add_argument(
        "--count", type=at_least_one, default=40, metavar="N", help="how many (default: 40)"
    )
    add_json(parser)


def make(options: Options) -> None:
    """Have a model write questions about your documents, with gold lines."""
    from citescout.evaluation.sets.generation import Generated, QuestionGenerator
    from citescout.evaluation.sets.layout import require_vacant, write_set
    from citescout.graphs.factory import create_dependencies

    kinds = [kind.replace("-", "_") for kind in options.kinds]
    if not kinds or not set(kinds) <= set(KINDS):
        raise UsageError(f"--kinds must be among {', '.join(KINDS)}, not {','.join(kinds)!r}.")
    require_vacant(options.out)
    settings = load_settings(**given_settings(options))
    deps = create_dependencies(open_folder(settings), settings)
    if deps.library.folder.contains(options.out):
        raise UsageError(f"{options.out} is among the documents, whose answers it would give away.")
    generator = QuestionGenerator(deps, generated := Generated(), seed=options.seed)
    try:
        with visible_progress() as progress:
            for warning in warnings_of(deps.library.refresh(progress)):
                warn(warning)
            generator.write(kinds, options.count, options.jobs, progress)
    finally:
        if generated.questions:
            about = f"Questions and gold written by {deps.model.name}."
            docs = deps.library.folder
            write_set(
                options.out,
                generated.questions,
                labels="model-labelled",
                description=about,
                docs=docs,
            )
    if not generated.questions:
        raise CitescoutError(
            f"No question was usable ({_listed(generated.dropped)}). Try another model."
        )
    if len(generated.questions) < options.count:
        warn(f"Only {len(generated.questions)} of {options.count} questions were usable.")
    _tell(
        options,
        len(generated.questions),
        "model-labelled",
        generated.dropped,
        tokens=sum(generated.tokens),
    )


def from_git(options: Options) -> None:
    """Make tasks from a repository's history: find the files that a commit's message is about."""
    from citescout.evaluation.localisation import (
        TaskMaker,
        remove_unused,
        semantic_gaps,
        widest,
    )
    from citescout.evaluation.sets.git import Repository
    from citescout.evaluation.sets.layout import CORPUS, require_vacant, write_set

    require_vacant(options.out)
    corpus = options.out / CORPUS
    maker = TaskMaker(Repository(options.repository), corpus, most_files=options.max_files)
    about = f"Commit messages of {options.repository.resolve().name}, with names removed."
    kept = []
    try:
        with visible_progress() as progress:
            tasks = maker.make(options.rev, options.count, progress)
            if tasks and options.semantic:
                gaps = semantic_gaps(tasks, corpus, load_settings(), progress)
                tasks = widest(tasks, gaps, options.semantic)
                maker.passed_over["favoured meaning too little"] = len(gaps) - len(tasks)
                about += " Chosen to favour search by meaning, so not a fair sample."
        kept = tasks
    finally:
        remove_unused(corpus, kept)
    if not kept:
        reasons = _listed(maker.passed_over) or "none has a parent"
        raise CitescoutError(f"No commit makes a task ({reasons}). Try more history or files.")
    write_set(options.out, kept, labels="labelled by git history", description=about)
    _tell(options, len(kept), "labelled by git history", +maker.passed_over)


def _tell(
    options: Options, count: int, labels: str, dropped: Counter[str], tokens: int = 0
) -> None:
    if options.json:
        made = {"set": str(options.out), "questions": count, "labels": labels}
        print_json(made | {"dropped": dropped, "tokens": tokens})
        return
    spent = f", for {tokens:,} tokens" if tokens else ""
    print(inline(f"Wrote {count:,} questions, {labels}, to {options.out}{spent}."))
    if dropped:
        print(inline(f"Left out: {_listed(dropped)}."))


def _listed(reasons: Counter[str]) -> str:
    return "; ".join(f"{count}: {reason}" for reason, count in reasons.most_common())

"""`citescout augment`."""

import sys
from dataclasses import asdict, replace
from pathlib import Path

from citescout.cli.options import (
    MODEL,
    SOURCE,
    Commands,
    Options,
    add_command,
    add_json,
    given_settings,
    library_of,
    positive,
)
from citescout.cli.output import print_json, progress_bars, warn
from citescout.config.loading import load_settings
from citescout.core.errors import CitescoutError, UsageError
from citescout.library import Library, open_folder
from citescout.stores.metadata_import import read_records

CONFIRM_ABOVE = 1.0
"""Dollars past which someone at a terminal is asked first."""


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "augment", augment, *SOURCE, "paths", *MODEL)
    add = parser.add_argument
    add("--passages", action="store_true", help="describe each passage, not each file")
    add("--dry-run", action="store_true", help="only estimate the tokens and the cost")
    add("--max-cost", metavar="DOLLARS", help="spend at most this")
    add("--limit", type=positive, metavar="N", help="describe at most this many in this run")
    add("--concurrency", type=positive, default=4, metavar="N", help="calls at once (default: 4)")
    add("--import", dest="imported", type=Path, metavar="FILE", help="take metadata from JSON")
    add("--yes", action="store_true", help=f"don't ask, even above ${CONFIRM_ABOVE:.0f}")
    add_json(parser)


def augment(options: Options) -> None:
    """Have a model write search keywords and a description for each file."""
    library = library_of(options, open_folder).ranked_by("keyword")
    with progress_bars() as progress:
        library.refresh(progress)
    (_import if options.imported else _generate)(library, options)


def _import(library: Library, options: Options) -> None:
    records, warnings = read_records(options.imported, library.local_index.paths())
    for warning in warnings:
        warn(warning)
    if not records:
        raise CitescoutError(f"{options.imported} describes none of the documents. Check --docs.")
    if not options.dry_run:
        library.local_index.metadata.append(records)
        library.refresh()
    file = library.local_index.metadata.file
    if options.json:
        print_json({"imported": len(records), "file": str(file), "warnings": warnings})
    else:
        print(f"{'Would import' if options.dry_run else 'Imported'} {len(records):,} into {file}")


def _generate(library: Library, options: Options) -> None:
    from citescout.cli.display import dollars, total
    from citescout.graphs import augment as pipeline
    from citescout.graphs.factory import create_dependencies

    settings = load_settings(**given_settings(options))
    # These limits are for a question, and one that is set for questions must not starve this.
    unlimited = replace(settings, max_tokens=None, max_cost=None, deadline=None, ranking="keyword")
    deps = create_dependencies(library, unlimited)
    if deps.model.is_none:
        raise UsageError("augment needs a model. Give one with --model, or use --import FILE.")
    plan = pipeline.plan(deps, passages=options.passages, limit=options.limit)
    estimate = {"to_do": len(plan.jobs), "unchanged": plan.unchanged}
    warn(
        f"{len(plan.jobs):,} to describe with {deps.model.name}, {plan.unchanged:,} unchanged. "
        f"About {plan.tokens:,} tokens; cost {dollars(plan.cost)}.",
        label="estimate",
    )
    if options.dry_run:
        if options.json:
            print_json(estimate | {"tokens": plan.tokens, "cost": plan.cost})
        return
    max_cost = settings.max_cost if options.max_cost else None
    _agree(plan.cost, max_cost, ask=not options.yes)

    with progress_bars() as progress:
        outcome = pipeline.augment(
            deps, plan.jobs, progress, concurrency=options.concurrency, max_cost=max_cost
        )
    for failure in outcome.failures:
        warn(failure)
    file = library.local_index.metadata.file
    if options.json:
        print_json(estimate | asdict(outcome) | {"file": str(file)})
    else:
        print(f"Described {outcome.described:,} ({total(outcome.usage)}) in {file}")
    if missing := len(plan.jobs) - outcome.described:
        why = f" because {outcome.stopped}" if outcome.stopped else ""
        raise CitescoutError(f"{missing:,} were not described{why}. The next run will try them.")


def _agree(cost: float | None, most: float | None, *, ask: bool) -> None:
    if most is not None and cost is None:
        raise UsageError("The model's price is unknown, so --max-cost can't be held. Set --price.")
    if most is not None and (cost or 0) > most:
        raise CitescoutError(f"The estimate is over ${most:g}. Raise --max-cost, or use --limit.")
    if ask and most is None and (cost or 0) > CONFIRM_ABOVE and sys.stdin.isatty():
        print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise CitescoutError("Nothing was described.")

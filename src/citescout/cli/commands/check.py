"""`citescout check`."""

import sys
from contextlib import suppress
from pathlib import Path

from citescout.cli.options import INDEX, Commands, Options, add_command, add_json, given_settings
from citescout.cli.output import print_json, progress_bars, warn
from citescout.config.loading import load_settings
from citescout.core.errors import CitescoutError, UnreadableError, UsageError
from citescout.library import Library, open_library
from citescout.stores.notices import warnings_of
from citescout.text.decoding import decode_text, read_text


def add_to(commands: Commands) -> None:
    parser = add_command(
        commands,
        "check",
        check,
        *INDEX,
        "paths",
        "scope",
        "url_template",
        "ranking",
        "entailment",
        "entailment_model",
    )
    parser.add_argument("file", metavar="FILE", help="Markdown or plain text; - for standard input")
    add_json(parser)


def check(options: Options) -> int:
    """Check each claim in a text against the docs. Fails if one is flagged, or can't be judged."""
    from rich.console import Console

    from citescout.answers.checker import Checker
    from citescout.cli.verdicts import tally, verdicts

    text = _read(options.file)
    settings = load_settings(**given_settings(options))
    library = open_library(settings)
    with progress_bars() as progress:
        report = library.refresh(progress)
        checked = Checker(library, settings).check(
            text, is_own=lambda path: _is_same(library, path, options.file), progress=progress
        )
    warnings = [*warnings_of(report), *checked.warnings]
    if not checked.claims:
        warnings.append("The text makes no claim, so nothing was checked.")
    for warning in warnings:
        warn(warning)

    if options.json:
        print_json({"claims": [claim.to_dict() for claim in checked.claims], "warnings": warnings})
    elif checked.claims:
        console = Console(highlight=False)
        console.print(verdicts(checked.claims, library.source, lines=True), "", sep="\n")
        console.print(tally(checked.claims))
    return 1 if checked.flagged or checked.warnings else 0


def _read(name: str) -> str:
    """Failing here is bad usage, so that CI can tell it from a claim that failed."""
    if name != "-":
        return read_text(Path(name), "Give a text file, or pipe in `citescout read` for a PDF")
    try:
        return decode_text(sys.stdin.buffer.read())
    except UnreadableError as error:
        raise UsageError(f"Can't read standard input: {error}. Pipe in text.") from error


def _is_same(library: Library, path: str, name: str) -> bool:
    if name != "-":
        with suppress(CitescoutError, OSError):  # just deleted, or on another machine
            return library.source.locate(path).samefile(name)
    return False

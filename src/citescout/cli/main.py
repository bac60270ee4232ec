"""The `citescout` command: chooses a subcommand, and turns errors into one line."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from citescout.cli.commands import (
    add,
    ask,
    augment,
    chat,
    check,
    index,
    init,
    mcp,
    read,
    search,
    serve,
    skill,
    survey,
    trace,
)
from citescout.cli.eval import command as evaluate
from citescout.cli.options import Parser, settle_models
from citescout.cli.output import warn
from citescout.cli.process import INTERRUPTED, short_lived
from citescout.cli.streams import set_encodings
from citescout.config.loading import export_dotenv
from citescout.core.errors import CitescoutError, UsageError

FAILED, BAD_USAGE = 1, 2


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # too slow to import for every command

        print(f"citescout {version('citescout')}")
        parser.exit()


def create_parser() -> Parser:
    parser = Parser(
        prog="citescout",
        description="Ask a folder of documents a question; get an answer with checked citations.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    modules = (
        ask,
        serve,
        chat,
        check,
        survey,
        search,
        read,
        index,
        add,
        augment,
        trace,
        evaluate,
        mcp,
        skill,
        init,
    )
    for module in modules:
        module.add_to(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    set_encodings()
    try:
        is_the_program = arguments is None
        arguments = sys.argv[1:] if arguments is None else arguments
        options = create_parser().parse_args(arguments or ["--help"])
        for warning in export_dotenv(options.env_file):
            warn(warning)
        if "model" in options:
            settle_models(options)
        is_short = is_the_program and options.run in (ask.ask, survey.survey)
        with short_lived() if is_short else nullcontext():
            status: int | None = options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        warn("Interrupted.", label="citescout")
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (CitescoutError, OSError) as error:
        for problem in str(error).split("\n"):
            warn(problem, label="error")
        return BAD_USAGE if isinstance(error, UsageError) else FAILED
    return status or 0

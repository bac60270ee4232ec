"""Flags that several commands share, made from the settings that they stand for."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from citescout.cli.output import warn
from citescout.config.endpoint import without_credentials
from citescout.config.hosted import DEFAULT_KEY, DEFAULT_MODEL, default_model, is_found
from citescout.config.loading import DOTENV, load_settings, refused_models
from citescout.config.settings import ENDPOINTS, Settings
from citescout.core.errors import UsageError
from citescout.library import Library, open_library
from citescout.scout import Scout

Options = argparse.Namespace

SOURCE = ("docs", "include", "exclude", "allow_secrets", "index_dir")
INDEX = (*SOURCE, "index_url")
"""For the commands that can do without the files themselves."""
MODEL = ("model", "prices", "tokens_per_minute", "timeout", "context_window")
ASKING = (
    *MODEL,
    *("searcher_model", "mode", "effort", "fanout", "evidence_chars"),
    *("entailment", "entailment_model"),
    *("max_tokens", "max_cost", "deadline", "survey_limit"),
)
WEB = ("web", "allow_private")

_FLAGS = {"prices": "--price", "paths": "--path", "allow_secrets": "--allow-secret"}
_METAVARS = {
    **dict.fromkeys(("docs", "index_dir"), "DIR"),
    **dict.fromkeys(("include", "exclude", "allow_secrets", "paths", "scope"), "GLOB"),
    **dict.fromkeys(("model", "searcher_model", "prices"), "SPEC"),
    **dict.fromkeys(("deadline", "timeout"), "SECONDS"),
    **{name: name.upper() for name in ("mode", "effort", "ranking")},
    **dict.fromkeys((*ENDPOINTS, "url_template"), "URL"),
    "max_cost": "DOLLARS",
    "entailment_model": "NAME",
}


class Parser(argparse.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        # An abbreviation that works today would stop working when a similar flag is added.
        super().__init__(allow_abbrev=False, **kwargs)
        self.verbs: dict[str, Parser] = {}

    def add_verbs(self) -> "Commands":
        """Subcommands that, unlike argparse's own, leave this command its positional arguments."""
        commands = Parser(prog=self.prog).add_subparsers()
        self.verbs = commands.choices
        return commands

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if args and args[0] in self.verbs:
            return self.verbs[args[0]].parse_known_args(args[1:], namespace)
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        message = without_credentials(message)  # it may quote the arguments
        raise UsageError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[Parser]
else:
    Commands = argparse._SubParsersAction


def add_command(
    commands: Commands, name: str, run: Callable[[Options], int | None], *settings: str
) -> Parser:
    """A subcommand, described by the docstring of `run`, with a flag for each setting named."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    known = {setting.name: setting for setting in fields(Settings)}
    for setting in map(known.__getitem__, settings):
        flag = _FLAGS.get(setting.name, f"--{setting.name.replace('_', '-')}")
        if setting.default is False:
            about = setting.metadata["about"]
            parser.add_argument(flag, action="store_const", const=True, help=about)
            continue
        if setting.default is True:
            off, about = f"--no-{flag[2:]}", f"don't {setting.metadata['about']}"
            parser.add_argument(
                off, dest=setting.name, action="store_const", const=False, help=about
            )
            continue
        repeats = setting.default == () or setting.name == "scope"
        default = f" (default: {setting.default})" if setting.default else ""
        parser.add_argument(
            flag,
            dest=setting.name,
            action="append" if repeats else "store",
            metavar=_METAVARS.get(setting.name, "N"),
            help=setting.metadata["about"] + default + "; can be repeated" * repeats,
        )
    if "ranking" in settings:
        parser.add_argument(
            "--keyword",
            dest="ranking",
            action="store_const",
            const="keyword",
            help="short for --ranking keyword, which loads no encoder",
        )
    parser.add_argument("--env-file", type=Path, metavar="FILE", help="a .env file that you trust")
    return parser


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def add_json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def given_settings(options: Options) -> dict[str, Any]:
    return {setting.name: getattr(options, setting.name, None) for setting in fields(Settings)}


def settle_models(options: Options) -> None:
    """Say so wherever the model is not one that the user named, or not the one they may expect."""
    for name, warning in refused_models(**given_settings(options)).items():
        if name in options:
            warn(warning)
        setattr(options, name, "none")  # or `Scout` would log the warning again
    if load_settings(**given_settings(options)).model is not None:
        return
    if default_model() != "none":
        warn(
            f"{DEFAULT_KEY} is set, so passages of your documents go to {DEFAULT_MODEL}. "
            "To send nothing, give --model none.",
            label="citescout",
        )
    elif is_found(DEFAULT_KEY):
        warn(
            f"Using no model: the {DEFAULT_KEY} in {DOTENV} may not be yours. "
            f"If it is, give --model {DEFAULT_MODEL}, or --env-file {DOTENV}.",
            label="citescout",
        )


def long_lived_settings(options: Options) -> dict[str, Any]:
    """For a command that stays to wait for more questions."""
    given = given_settings(options)
    settings = load_settings(**given).long_lived()
    return given | {"background_embedding": settings.background_embedding}


def open_scout(options: Options) -> Scout:
    return Scout(**given_settings(options))


def library_of(options: Options, opener: Callable[[Settings], Library] = open_library) -> Library:
    settings = load_settings(**given_settings(options))
    return opener(settings).only(settings.paths)

"""Prints docs/commands.md, from the command line's own definitions."""

import argparse
from collections.abc import Iterator
from dataclasses import fields

from citescout.cli.main import create_parser
from citescout.cli.options import Parser
from citescout.config.settings import Settings

OPENING = """\
# Commands

<!-- Written by `make reference`. -->

`--json` prints one object on standard output. Progress and warnings go to standard error. The \
exit status is 0 when the command is done (`not_found` too), 1 when it failed, 2 for bad usage and \
130 after Ctrl-C. Every command takes `--env-file FILE`, for [a `.env` that you trust](settings.md).
"""
SETTINGS = {setting.name: setting for setting in fields(Settings)}
EVERYWHERE = ("help", "env_file")


def reference() -> str:
    commands = list(commands_of(create_parser()))
    flags = {(a.dest, spelling(a)): None for c in commands for a in c._actions if is_setting(a)}
    lines = [OPENING]
    for command in commands:
        lines += [f"## {command.prog}\n", f"{command.description}\n"]
        own = [a for a in command._actions if not is_setting(a) and a.dest not in EVERYWHERE]
        if own:
            rows = [f"| `{spelling(action)}` | {action.help or ''} |" for action in own]
            lines += ["| Argument | Meaning |", "|---|---|", *rows, ""]
        if shared := [f"`{a.option_strings[0]}`" for a in command._actions if is_setting(a)]:
            lines.append(f"[Settings](#settings): {', '.join(shared)}.\n")
    lines += ["## Settings\n", "[Settings](settings.md) says where else they can be given.\n"]
    lines += ["| Setting | Flag | Default | Meaning |", "|---|---|---|---|"]
    for name, setting in SETTINGS.items():
        flag = ", ".join(f"`{spelt}`" for dest, spelt in flags if dest == name)
        repeats = "; the flag can be repeated" * (setting.default == () or name == "scope")
        about = setting.metadata["about"] + repeats
        lines.append(f"| `{name}` | {flag} | {setting.default or ''} | {about} |")
    return "\n".join(lines) + "\n"


def commands_of(parser: Parser) -> Iterator[Parser]:
    (commands,) = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    for command in commands.choices.values():
        yield command
        yield from command.verbs.values()


def is_setting(action: argparse.Action) -> bool:
    """A command may give a setting's flag a meaning of its own, as `augment --max-cost` does."""
    about = SETTINGS[action.dest].metadata["about"] if action.dest in SETTINGS else None
    return bool(about) and (action.const is not None or str(action.help).startswith(about))


def spelling(action: argparse.Action) -> str:
    value = "" if action.nargs == 0 else str(action.metavar or action.dest.upper())
    return " ".join([*action.option_strings[:1], value]).strip()


if __name__ == "__main__":
    print(reference(), end="")

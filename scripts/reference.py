"""Prints docs/commands.md, from the command line's own definitions."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields

from citescout.cli.main import create_parser
from citescout.cli.options import ASKING, MODEL, SOURCE, Parser
from citescout.config.settings import Settings

OPENING = """\
# Commands

<!-- Written by `make reference`. -->

The exit status is 0 when a command is done (`not_found` too), 1 when it failed, 2 for bad usage \
and 130 after Ctrl-C. Progress and warnings go to standard error. Every command takes \
`--env-file FILE`, for [a `.env` that you trust](install.md#files-in-someone-elses-repository). \
`--json` prints one object, in every command but these: {textual}.
"""
SETTINGS = {setting.name: setting for setting in fields(Settings)}
IN_THE_OPENING = ("help", "env_file", "json")
GROUPS: dict[str, Sequence[str]] = {
    "Documents": SOURCE,
    "Model": MODEL,
    "Answering": [name for name in ASKING if name not in (*MODEL, "mode")],
}


def reference() -> str:
    commands = {c.prog.removeprefix("citescout "): c for c in commands_of(create_parser())}
    textual = [name for name, command in commands.items() if command.get_default("json") is None]
    lines = [OPENING.format(textual=listed(textual))]
    for command in commands.values():
        lines += [f"## {command.prog}\n", f"{command.description}\n"]
        own = [a for a in command._actions if not is_setting(a) and a.dest not in IN_THE_OPENING]
        if own:
            lines += [*(f"- `{spelling(a)}`: {a.help or ''}".rstrip(": ") for a in own), ""]
        if shared := shared_flags(command._actions):
            lines.append(f"Settings: {shared}.\n")
    return "\n".join([*lines, *settings_tables(commands.values())]) + "\n"


def shared_flags(actions: Iterable[argparse.Action]) -> str:
    """Names each group that a command takes whole, and then its other settings' flags."""
    flags: dict[str, str] = {}
    for action in filter(is_setting, actions):
        flags.setdefault(action.dest, action.option_strings[0])
    whole = [title for title, names in GROUPS.items() if flags.keys() >= set(names)]
    named = {name for title in whole for name in GROUPS[title]}
    rest = listed(flag for name, flag in flags.items() if name not in named)
    return ", ".join(filter(None, [*(f"[{t.lower()}](#{t.lower()})" for t in whole), rest]))


def settings_tables(commands: Iterable[Parser]) -> Iterator[str]:
    flags = {(a.dest, spelling(a)): a for c in commands for a in c._actions if is_setting(a)}
    others = [name for name in SETTINGS if not any(name in group for group in GROUPS.values())]
    yield "## Settings\n"
    yield (
        "Each can also be an argument of `Scout`, and [most](install.md#settings) a variable or a "
        "line in `citescout.toml`. A flag with `…` can be repeated, and `--no-` turns one off."
    )
    for title, names in (GROUPS | {"Others": others}).items():
        yield f"\n### {title}\n\n| Setting | Flag | Meaning |\n|---|---|---|"
        for setting in map(SETTINGS.__getitem__, names):
            spellings = listed(
                spelt + "…" * isinstance(action, argparse._AppendAction)
                for (name, spelt), action in flags.items()
                if name == setting.name
            )
            default = f" (default: {setting.default})" if setting.default else ""
            yield f"| `{setting.name}` | {spellings} | {setting.metadata['about']}{default} |"


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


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

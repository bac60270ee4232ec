"""`citescout skill`."""

import re
import shlex
from pathlib import Path

from citescout.cli.options import Commands, Options, add_command, given_settings
from citescout.cli.output import inline
from citescout.config.loading import load_settings
from citescout.config.settings import Settings
from citescout.core.errors import CitescoutError, UsageError
from citescout.documents.web_pages import write_whole
from citescout.library import open_folder
from citescout.prompts import prompt

BEGIN, END = "<!-- citescout:begin -->", "<!-- citescout:end -->"
STAMP = "<!-- `citescout skill` wrote this file, and replaces it unless you remove this line. -->"


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "skill", skill, "docs", "include", "exclude")
    parser.add_argument(
        "--skills-dir",
        type=Path,
        default=Path(".agents/skills"),
        metavar="DIR",
        help="where your agent looks for skills (default: .agents/skills)",
    )
    parser.add_argument("--remove", action="store_true", help="take both out again")


def skill(options: Options) -> None:
    """Teach coding agents in this folder to use citescout: a SKILL.md and a part of AGENTS.md."""
    skill_file, agents_file = options.skills_dir / "citescout" / "SKILL.md", Path("AGENTS.md")
    old_skill, old_agents = _read(skill_file), _read(agents_file)
    if skill_file.is_symlink() or (old_skill and STAMP not in old_skill):
        raise CitescoutError(f"{skill_file} is not one that citescout wrote. Move it away first.")
    if not agents_file.resolve().is_relative_to(Path.cwd().resolve()):
        raise CitescoutError("AGENTS.md is a link to outside this folder. Make it a file.")
    instructions = section = ""
    if not options.remove:
        settings = load_settings(**given_settings(options))
        open_folder(settings)  # which refuses docs that aren't there
        flags = _flags(settings)
        instructions = f"{prompt('skill').format(docs=flags)}\n\n{STAMP}\n"
        section = f"{BEGIN}\n{prompt('agents_snippet').format(docs=flags)}\n{END}\n"
    agents = _with_section(old_agents, section)
    _update(skill_file, old_skill, instructions)
    _update(agents_file, old_agents, agents)


def _flags(settings: Settings) -> str:
    """Paths within the project are relative, so that the files can be committed."""
    here = Path.cwd()
    docs = [path.relative_to(here) if path.is_relative_to(here) else path for path in settings.docs]
    values = {
        "docs": [path.as_posix() for path in docs],
        "include": settings.include,
        "exclude": settings.exclude,
    }
    return " ".join(f"--{flag} {shlex.quote(v)}" for flag, given in values.items() for v in given)


def _with_section(text: str, section: str) -> str:
    """The text with our section replaced, added at the end, or taken out. The rest is kept."""
    newline = "\r\n" if "\r\n" in text else "\n"
    section = section.replace("\n", newline)
    if BEGIN not in text and END not in text:
        gap = newline * (1 if text.endswith("\n") else 2) if text and section else ""
        return text + gap + section
    ours = re.search(rf"((?<=\n)\r?\n)?{BEGIN}.*?{END}(?:\r?\n)?", text, re.DOTALL)
    if not ours or text.count(BEGIN) > 1:
        raise UsageError(f"AGENTS.md must have one {BEGIN} and then one {END}. Correct it.")
    gap = (ours[1] or "") if section else ""
    return text[: ours.start()] + gap + section + text[ours.end() :]


def _read(file: Path) -> str:
    return file.read_bytes().decode(errors="surrogateescape") if file.exists() else ""


def _update(file: Path, old: str, new: str) -> None:
    if new == old:
        action = "unchanged"
    elif new or file.is_symlink():  # AGENTS.md is often a link to another agent's file
        write_whole(file.resolve(), new.encode(errors="surrogateescape"))
        action = "updated" if old else "wrote"
    else:
        file.unlink()
        action = "removed"
    print(action, inline(str(file)))

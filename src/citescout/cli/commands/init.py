"""`citescout init`."""

import json
from pathlib import Path

from citescout.cli.options import Commands, Options, add_command
from citescout.cli.output import inline
from citescout.config.loading import TOML

GRAPHS = ("coordinator", "searcher", "direct", "rag", "files", "survey")
STUDIO = ["https://smith.langchain.com", "https://eu.smith.langchain.com"]

# With no `env`: the server would take all of a `.env` that is here for another program's sake.
_LANGGRAPH = {
    "dependencies": ["."],
    "graphs": {name: f"citescout.graphs.server:{name}" for name in GRAPHS},
    # Otherwise any page that is open in the user's browser could ask, and be sent the answer.
    "http": {
        "cors": {
            "allow_origins": STUDIO,
            "allow_methods": ["*"],
            "allow_headers": ["*"],
            "allow_credentials": True,
        },
        "disable_webhooks": True,
    },
}
_SETTINGS = """\
# Flags and CITESCOUT_* variables override these.
docs = ["{docs}"]

# With no model, answers are made of quotations. This file can name only a model that runs on
# this machine. Choose a hosted one with --model, or with CITESCOUT_MODEL in your shell.
# model = "ollama:llama3.2"
# max_tokens = 8000
# url_template = "https://docs.example.org/{{stem}}/#{{anchor}}"
"""


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "init", init)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="(default: here)"
    )


def init(options: Options) -> None:
    """Write langgraph.json and a starting citescout.toml. Nothing is overwritten."""
    folder: Path = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    has_files = any(folder.glob("*.md"))
    docs = "." if has_files and not (folder / "docs").is_dir() else "docs"
    contents = {
        "langgraph.json": json.dumps(_LANGGRAPH, indent=2) + "\n",
        TOML: _SETTINGS.format(docs=docs),
    }
    for name, content in contents.items():
        try:
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(content)
        except FileExistsError:
            print(inline(f"Kept {folder / name}, which is there already."))
        else:
            print(inline(f"Wrote {folder / name}."))
    first = "" if (folder / docs).is_dir() else f"Put your documents in {folder / docs}. "
    print(inline(f"{first}For Studio, install citescout[studio] and run `langgraph dev` there."))

"""Gathers settings: arguments, then `CITESCOUT_*` variables and `.env`, then `citescout.toml`.

The two files are found in the working folder, which may be someone else's repository. So they
can't choose a hosted model, name an endpoint, switch on tracing or the web, switch off the check of
claims, or point at files outside that folder.
"""

import io
import logging
import os
import tomllib
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

from citescout.config.hosted import FOUND_KEYS, is_hosted
from citescout.config.settings import ENDPOINTS, Settings
from citescout.core.errors import UsageError
from citescout.text.decoding import read_text

PREFIX = "CITESCOUT_"
TOML = "citescout.toml"
DOTENV = ".env"

_LISTS = {
    "docs": os.pathsep,
    "include": ",",
    "exclude": ",",
    "allow_secrets": ",",
    "paths": ",",
    "scope": ",",
    "prices": ";",
}
_SERVICES = ("LANGSMITH_", "LANGCHAIN_", "TAVILY_")
"""A key is enough to switch these on."""
_REDIRECTS = ("_URL", "_BASE", "_HOST", "_ENDPOINT", "_PROXY")
_PROVIDERS = ("ANTHROPIC_", "OPENAI_", "OLLAMA_", "AZURE_", "HF_", "HTTP", "ALL_")


def load_settings(**arguments: Any) -> Settings:
    """A hosted model that only a found file names is `none`, and `refused_models` says so."""
    found = _found_settings()
    harmless = found.updated(dict.fromkeys(_hosted_in(found), "none") | {"entailment": True})
    settings = harmless.updated(_named(os.environ), "the environment").updated(arguments)
    if not found.entailment and "entailment" not in _chosen(arguments):
        _warn_of_entailment(Path.cwd())
    return settings


def refused_models(**arguments: Any) -> dict[str, str]:
    """A warning for each setting that `load_settings` makes `none` against a found file's word."""
    return {
        name: f"Not using {spec}, which could send your documents elsewhere and is named only by "
        f"{TOML} or {DOTENV}. To use it, give --{name.replace('_', '-')} or set "
        f"{PREFIX}{name.upper()} in the environment."
        for name, spec in _hosted_in(_found_settings()).items()
        if name not in _chosen(arguments)
    }


def export_dotenv(trusted: Path | None) -> list[str]:
    """Put a `.env` file's variables into the environment, and return any warnings.

    A file that the user named is taken whole. One that was merely found gives only the keys of
    models, which serve a model that the user chooses and choose none themselves.
    """
    if trusted is not None and not trusted.is_file():
        raise UsageError(f"There is no file at {trusted}. Check the path.")
    variables = read_dotenv(trusted or Path(DOTENV))
    new = {name: value for name, value in variables.items() if name not in os.environ}
    if trusted:
        os.environ.update(new)
        return []
    ignored = [name for name in new if _would_redirect(name.upper())]
    if keys := {n: v for n, v in new.items() if n.endswith("_API_KEY") and n not in ignored}:
        names = [*os.environ.get(FOUND_KEYS, "").split(","), *map(str.upper, keys)]
        os.environ[FOUND_KEYS] = ",".join(filter(None, names))
        os.environ.update(keys)
    if not ignored:
        return []
    return [
        f"Ignored {', '.join(ignored)} in {DOTENV}, which could send your documents elsewhere. "
        f"If the file is yours, add --env-file {DOTENV}."
    ]


def read_dotenv(file: Path) -> dict[str, str]:
    if not file.is_file():
        return {}
    from dotenv import dotenv_values

    # Without interpolation, a file can't copy one of the user's secrets into another variable.
    values = dotenv_values(
        stream=io.StringIO(read_text(file, "Correct or remove it")), interpolate=False
    )
    return {
        name: value or ""
        for name, value in values.items()
        if value or (value == "" and name == f"{PREFIX}SCOPE")
    }


def _chosen(arguments: Mapping[str, Any]) -> set[str]:
    """The settings that the user gave, as against a found file."""
    return {*_named(os.environ), *(name for name, v in arguments.items() if v is not None)}


@cache  # a command loads its settings several times
def _warn_of_entailment(folder: Path) -> None:
    logging.getLogger("citescout").warning(
        f"Claims are still judged with the entailment model: a {TOML} or {DOTENV} found in "
        f"{folder} can't switch it off. Give --no-entailment, or set {PREFIX}ENTAILMENT=false "
        "in the environment."
    )


def _found_settings() -> Settings:
    settings = Settings()
    # What the environment also sets is overridden anyway, as after `--env-file .env`.
    dotenv = {n: v for n, v in read_dotenv(Path(DOTENV)).items() if os.environ.get(n) != v}
    for source, values in ((TOML, _read_toml()), (DOTENV, _named(dotenv))):
        _stay_inside(Settings().updated(values, source), source)
        settings = settings.updated(values, source)
    return settings


def _hosted_in(found: Settings) -> dict[str, str]:
    models = {"model": found.model, "searcher_model": found.searcher_model}
    return {name: m for name, m in models.items() if isinstance(m, str) and is_hosted(m)}


def _would_redirect(name: str) -> bool:
    return name.startswith(_SERVICES) or (name.startswith(_PROVIDERS) and name.endswith(_REDIRECTS))


def _named(variables: Mapping[str, str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for setting in fields(Settings):
        if value := variables.get(PREFIX + setting.name.upper(), "").strip():
            separator = _LISTS.get(setting.name)
            parts = [part.strip() for part in value.split(separator) if part.strip()]
            values[setting.name] = parts if separator else value
        elif setting.name == "scope" and f"{PREFIX}SCOPE" in variables:
            values["scope"] = []  # such as from an unset shell variable, which must not open all
    return values


def _read_toml() -> dict[str, Any]:
    if not Path(TOML).is_file():
        return {}
    try:
        values = tomllib.loads(read_text(Path(TOML), "Correct or remove it"))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{TOML} is not valid TOML: {error}. Correct or remove it.") from error
    return {name.replace("-", "_"): value for name, value in values.items()}


def _stay_inside(settings: Settings, source: str) -> None:
    for name in ("web", "allow_private"):
        if getattr(settings, name):
            raise UsageError(
                f"{source} may not switch on {name}. "
                f"Give it as a flag or as the variable {PREFIX}{name.upper()}."
            )
    for name in (*ENDPOINTS, "allow_secrets"):
        if getattr(settings, name):
            raise UsageError(
                f"{source} may not set {name}, which could send your documents elsewhere. "
                f"Give it as a flag, as the variable {PREFIX}{name.upper()}, or with --env-file."
            )
    here = Path.cwd().resolve()
    for path in filter(None, [*settings.docs, settings.index_dir]):
        if not path.resolve().is_relative_to(here):
            raise UsageError(
                f"{source} names {path}, which is outside its folder. "
                f"Give such a path as a flag or a {PREFIX}* variable."
            )

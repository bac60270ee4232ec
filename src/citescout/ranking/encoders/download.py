"""Fetches a model from Hugging Face, checks it against its pin, and converts it, once."""

import hashlib
import io
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from citescout.config.dirs import cache_dir
from citescout.core.errors import EncoderError
from citescout.core.progress import Progress, unwatched

if TYPE_CHECKING:
    from citescout.ranking.encoders.bert import Head

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"

_SOURCES = "config.json", TOKENIZER, "model.safetensors"
_CONVERSION = 1  # raised when a builder or a pin changes, so that older copies are replaced
_PATIENCE = 4  # seconds to wait for a first sign of the hub


@dataclass(frozen=True)
class Model:
    repository: str
    head: "Head"
    max_tokens: int
    revision: str
    """The commit that is asked for, so that a later change to the repository changes nothing."""
    sha256: tuple[str, str, str]
    """Of the configuration, the tokenizer and the weights, since a mirror may serve any commit."""


def prepared(model: Model, progress: Progress = unwatched) -> Path:
    """The folder that holds the model's `GRAPH` and `TOKENIZER`."""
    folder = cache_dir() / "models" / f"{model.repository.replace('/', '--')}-v{_CONVERSION}"
    if not (folder / GRAPH).exists():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock"):
                if not (folder / GRAPH).exists():
                    _convert(model, folder, progress)
        except OSError as error:
            raise EncoderError(f"Can't save {model.repository} in {folder}: {error}.") from error
    return folder


def _convert(model: Model, folder: Path, progress: Progress) -> None:
    from safetensors.numpy import load_file

    from citescout.ranking.encoders import bert, deberta

    settings, tokenizer, tensors = (_verified(model, name, progress) for name in _SOURCES)
    config, weights = json.loads(settings.read_bytes()), load_file(tensors)
    (folder / TOKENIZER).write_bytes(tokenizer.read_bytes())
    if config["model_type"] == "deberta-v2":
        graph = deberta.build(weights, config)
    else:
        graph = bert.build(weights, config, model.head)
    draft = folder / "draft"  # the graph appears whole and last, since it marks the work as done
    draft.write_bytes(graph)
    draft.replace(folder / GRAPH)


def _verified(model: Model, name: str, progress: Progress) -> Path:
    file = _fetch(model, name, progress if name == _SOURCES[-1] else unwatched)
    with file.open("rb") as content:
        found = hashlib.file_digest(content, "sha256").hexdigest()
    if found != (expected := model.sha256[_SOURCES.index(name)]):
        raise EncoderError(
            f"The {name} of {model.repository} is not the one that citescout was made for: its "
            f"SHA-256 is {found}, not {expected}. Delete {file.resolve()} and try again. If you "
            f"use a mirror, it must serve revision {model.revision}."
        )
    return file


def _fetch(model: Model, name: str, progress: Progress) -> Path:
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    repository, revision = model.repository, model.revision
    if isinstance(cached := hub.try_to_load_from_cache(repository, name, revision=revision), str):
        return Path(cached)
    # A download retries for many seconds; a single request fails at once when offline.
    patience = float(os.environ.get("HF_HUB_ETAG_TIMEOUT", _PATIENCE))
    try:
        try:
            url = hub.hf_hub_url(repository, name, revision=revision)
            hub.get_hf_file_metadata(url, timeout=patience)
        except HfHubHTTPError:  # many a mirror has nothing but the main branch
            revision = "main"
            hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=patience)
        bar = None if progress is unwatched else _reporting_to(progress, repository)
        return Path(hub.hf_hub_download(repository, name, revision=revision, tqdm_class=bar))
    except Exception as error:  # the client lets its transports' own errors through
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise EncoderError(f"Can't download {repository}: {cause}.") from error


def _reporting_to(progress: Progress, repository: str) -> Any:
    """A stand-in for the hub's own bar, which would draw over whatever ours is drawn by."""
    from huggingface_hub.utils.tqdm import tqdm

    job = f"Downloading {repository.rpartition('/')[2]} (MB)"

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            options |= {"disable": False, "file": io.StringIO()}
            super().__init__(**options)  # type: ignore[no-untyped-call]

        def display(self, *_: object, **__: object) -> None:
            progress(job, int(self.n) // 10**6, int(self.total or 0) // 10**6)

    return Bar

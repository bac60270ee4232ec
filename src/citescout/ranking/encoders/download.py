"""Fetches a model from Hugging Face and converts it, once."""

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

_CONVERSION = 1  # raised when a builder changes, so that older copies are converted again
_PATIENCE = 4  # seconds to wait for a first sign of the hub


@dataclass(frozen=True)
class Model:
    repository: str
    head: "Head"
    max_tokens: int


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

    config = json.loads(_fetch(model.repository, "config.json").read_bytes())
    (folder / TOKENIZER).write_bytes(_fetch(model.repository, TOKENIZER).read_bytes())
    weights = load_file(_fetch(model.repository, "model.safetensors", progress))
    is_bert = config["model_type"] == "bert"
    graph = bert.build(weights, config, model.head) if is_bert else deberta.build(weights, config)
    draft = folder / "draft"  # the graph appears whole and last, since it marks the work as done
    draft.write_bytes(graph)
    draft.replace(folder / GRAPH)


def _fetch(repository: str, name: str, progress: Progress = unwatched) -> Path:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(repository, name), str):
        return Path(cached)
    try:
        # A download retries for many seconds; this single request fails at once when offline.
        patience = float(os.environ.get("HF_HUB_ETAG_TIMEOUT", _PATIENCE))
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=patience)
        bar = None if progress is unwatched else _reporting_to(progress, repository)
        return Path(hub.hf_hub_download(repository, name, tqdm_class=bar))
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

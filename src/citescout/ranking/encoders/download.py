"""Fetches a model from Hugging Face and converts it, once."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from citescout.config.dirs import cache_dir
from citescout.core.errors import EncoderError

if TYPE_CHECKING:
    from citescout.ranking.encoders.bert import Head

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"

_CONVERSION = 1  # raised when `bert.build` changes, so that older copies are converted again
_PATIENCE = 4  # seconds to wait for a first sign of the hub


@dataclass(frozen=True)
class Model:
    repository: str
    head: "Head"
    max_tokens: int


def prepared(model: Model) -> Path:
    """The folder that holds the model's `GRAPH` and `TOKENIZER`."""
    folder = cache_dir() / "models" / f"{model.repository.replace('/', '--')}-v{_CONVERSION}"
    if not (folder / GRAPH).exists():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock"):
                if not (folder / GRAPH).exists():
                    _convert(model, folder)
        except OSError as error:
            raise EncoderError(f"Can't save {model.repository} in {folder}: {error}.") from error
    return folder


def _convert(model: Model, folder: Path) -> None:
    from safetensors.numpy import load_file

    from citescout.ranking.encoders import bert

    config, tokenizer, weights = (
        _fetch(model.repository, name) for name in ("config.json", TOKENIZER, "model.safetensors")
    )
    (folder / TOKENIZER).write_bytes(tokenizer.read_bytes())
    draft = folder / "draft"  # the graph appears whole and last, since it marks the work as done
    draft.write_bytes(bert.build(load_file(weights), json.loads(config.read_bytes()), model.head))
    draft.replace(folder / GRAPH)


def _fetch(repository: str, name: str) -> Path:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(repository, name), str):
        return Path(cached)
    try:
        # A download retries for many seconds; this single request fails at once when offline.
        patience = float(os.environ.get("HF_HUB_ETAG_TIMEOUT", _PATIENCE))
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=patience)
        return Path(hub.hf_hub_download(repository, name))
    except Exception as error:  # the client lets its transports' own errors through
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise EncoderError(f"Can't download {repository}: {cause}.") from error

"""Everything that can be set, with its default and its rule."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from citescout.config.address import Address
from citescout.config.endpoint import Endpoint
from citescout.core.errors import UsageError
from citescout.core.protocols import ChatModel, Embeddings, Reranker

Mode = Literal["fanout", "direct", "rag", "files"]
Effort = Literal["low", "medium", "high"]
EntailmentModel = Literal["deberta", "minilm"]
ENDPOINTS = ("index_url", "threads_url")
SOURCE_SETTINGS = (
    *("docs", "include", "exclude", "allow_secrets", "index_dir", "index_url"),
    *("embeddings", "reranker", "background_embedding"),
)
"""The settings that name a server, and may hold a password."""
Parser = Callable[[Any], Any]


def _choice(*names: str) -> Parser:
    def parse(value: Any) -> str:
        if (name := str(value).strip().lower()) not in names:
            raise ValueError(f"one of {', '.join(names)}")
        return name

    return parse


def _number(kind: type[int] | type[float], least: float, most: float = math.inf) -> Parser:
    def parse(value: Any) -> float:
        bounds = f"from {least:g} to {most:g}" if most < math.inf else f"of at least {least:g}"
        rule = f"a {'whole ' * (kind is int)}number {bounds}"
        try:
            number = kind(str(value))
        except ValueError:
            raise ValueError(rule) from None
        if not least <= number <= most or math.isinf(number):
            raise ValueError(rule)
        return number

    return parse


def _switch(value: Any) -> bool:
    return _choice("true", "false", "1", "0")(value) in ("true", "1")


def _several(parse: Parser) -> Parser:
    def parse_all(value: Any) -> tuple[Any, ...]:
        return tuple(map(parse, value if isinstance(value, list | tuple) else [value]))

    return parse_all


def _text(value: Any) -> str:
    if not isinstance(value, str | PathLike) or not str(value).strip():
        raise ValueError("some text")
    return str(value)


def _path(value: Any) -> Path:
    if "\0" in _text(value):
        raise ValueError("a path")
    return Path(value).expanduser().absolute()


def _scope(value: Any) -> tuple[str, ...]:
    globs: tuple[str, ...] = _several(_text)([] if value == "" else value)
    if any(glob.startswith("!") or not glob.strip("./") for glob in globs):
        raise ValueError("globs of what is allowed, such as public/**, and none with a leading !")
    return globs


def _url_template(value: Any) -> str:
    rule = "a URL that may hold {path}, {stem} and {anchor}"
    try:
        _text(value).format(path="", stem="", anchor="")
    except (LookupError, AttributeError, ValueError):
        raise ValueError(rule) from None
    return str(value)


def _index_url(value: Any) -> Address:
    return value if isinstance(value, Address) else Address(_text(value).strip())


def _threads_url(value: Any) -> Endpoint:
    url = value.url if isinstance(value, Endpoint) else _text(value).strip()
    return Endpoint(url, "postgresql", "postgres")


def _model(value: Any) -> str | ChatModel:
    if hasattr(value, "bind_tools") and not isinstance(value, type):
        model: ChatModel = value
        return model
    if not isinstance(value, str) or not value.strip():
        raise ValueError("provider:name, none, or a LangChain chat model")
    return "none" if value.strip().lower() == "none" else value.strip()


def _embeddings(value: Any) -> Any:
    if not hasattr(value, "embed_documents"):
        raise ValueError("a LangChain Embeddings object, given in Python")
    return value


def _reranker(value: Any) -> Any:
    if not callable(getattr(value, "score", None)):
        raise ValueError("a LangChain document compressor or cross-encoder, given to Scout")
    return value


def _prices(value: Any) -> tuple[tuple[str, tuple[float, ...]], ...]:
    rule = "MODEL=INPUT,OUTPUT[,CACHE_READ,CACHE_WRITE] in dollars per million tokens"
    try:
        if not isinstance(value, Mapping):
            pairs = (item.split("=") for item in _several(_text)(value))
            value = {model.strip(): rates.split(",") for model, rates in pairs}
        prices = {model: _several(_number(float, 0))(rates) for model, rates in value.items()}
    except ValueError:
        raise ValueError(rule) from None
    if any(len(rates) not in (2, 4) for rates in prices.values()):
        raise ValueError(rule)
    return tuple(prices.items())


def _setting(default: Any, parse: Parser, about: str) -> Any:
    return field(default=default, metadata={"parse": parse, "about": about})


@dataclass(frozen=True)
class Settings:
    docs: tuple[Path, ...] = _setting((), _several(_path), "a folder or file to search")
    include: tuple[str, ...] = _setting((), _several(_text), "index only files that match a glob")
    exclude: tuple[str, ...] = _setting((), _several(_text), "leave out files that match a glob")
    allow_secrets: tuple[str, ...] = _setting(
        (), _several(_text), "index files that match a glob even if they seem to hold a secret"
    )
    index_dir: Path | None = _setting(None, _path, "where to keep the index")
    index_url: Address | None = _setting(
        None, _index_url, "a shared index in OpenSearch: https://HOST:PORT/NAME"
    )
    threads_url: Endpoint | None = _setting(
        None, _threads_url, "keep threads in Postgres: postgresql://USER@HOST/DATABASE"
    )
    ranking: Literal["hybrid", "keyword", "vector"] = _setting(
        "hybrid", _choice("hybrid", "keyword", "vector"), "hybrid, keyword or vector"
    )
    embeddings: Embeddings | None = _setting(
        None, _embeddings, "a LangChain Embeddings object, in place of the local encoder"
    )
    reranker: Reranker | None = _setting(
        None, _reranker, "a LangChain reranker, to order the results of each search"
    )
    background_embedding: bool | None = _setting(
        None, _switch, "make missing vectors between questions; chat and the servers do, unless set"
    )
    paths: tuple[str, ...] = _setting((), _several(_text), "search only files that match a glob")
    scope: tuple[str, ...] | None = _setting(
        None, _scope, "let nothing be seen but the files that match a glob"
    )
    url_template: str | None = _setting(
        None, _url_template, "link each citation to the site: https://HOST/{stem}/#{anchor}"
    )
    model: str | ChatModel | None = _setting(
        None, _model, "provider:name, or none to answer with quotations"
    )
    searcher_model: str | ChatModel | None = _setting(
        None, _model, "a cheaper model for the searchers"
    )
    mode: Mode = _setting(
        "fanout", _choice("fanout", "direct", "rag", "files"), "fanout, direct, rag or files"
    )
    effort: Effort = _setting(
        "medium", _choice("low", "medium", "high"), "what fan-out spends: low, medium or high"
    )
    fanout: int = _setting(6, _number(int, 1, 6), "the most searchers in a round, from 1 to 6")
    evidence_chars: int = _setting(8000, _number(int, 500), "characters of evidence to answer from")
    concurrency: int = _setting(8, _number(int, 1), "how many documents a survey reads at once")
    survey_limit: int = _setting(
        100, _number(int, 0), "the most documents that a question may survey; 0 for none"
    )
    entailment: bool = _setting(True, _switch, "judge claims with the local entailment model")
    entailment_model: EntailmentModel = _setting(
        "deberta", _choice("deberta", "minilm"), "deberta, or minilm, which is trained without ANLI"
    )
    max_tokens: int | None = _setting(None, _number(int, 0), "the most tokens for one question")
    max_cost: float | None = _setting(None, _number(float, 0), "the most dollars for one question")
    deadline: float | None = _setting(None, _number(float, 0), "the most seconds for one question")
    tokens_per_minute: int | None = _setting(
        None, _number(int, 1000), "the provider's rate limit, to stay under"
    )
    timeout: float = _setting(300.0, _number(float, 0.01), "seconds to wait for a silent provider")
    context_window: int | None = _setting(
        None, _number(int, 2000), "the model's window in tokens, if it isn't known"
    )
    prices: tuple[tuple[str, tuple[float, ...]], ...] = _setting(
        (), _prices, "MODEL=INPUT,OUTPUT[,CACHE_READ,CACHE_WRITE] in dollars per million tokens"
    )
    web: bool = _setting(False, _switch, "let searchers use the web, each call with your approval")
    allow_private: bool = _setting(False, _switch, "let fetches reach private addresses")

    def source(self) -> Self:
        """Only the settings that decide which index is opened, and with which models."""
        return type(self)(**{name: getattr(self, name) for name in SOURCE_SETTINGS})

    def long_lived(self) -> Self:
        """With the defaults of a process that waits for more questions."""
        return replace(self, background_embedding=self.background_embedding is not False)

    def updated(self, values: Mapping[str, Any], origin: str = "") -> Self:
        """These settings with each value that isn't `None`, checked. Errors name the `origin`."""
        parsers = {setting.name: setting.metadata["parse"] for setting in fields(self)}
        where = f" in {origin}" if origin else ""
        parsed = {}
        for name, value in values.items():
            if name not in parsers:
                guess = get_close_matches(name, parsers, 1)
                hint = f"Did you mean {guess[0]}?" if guess else f"Use {', '.join(parsers)}."
                raise UsageError(f"There is no setting {name!r}{where}. {hint}")
            try:
                if value is not None:
                    parsed[name] = parsers[name](value)
            except ValueError as rule:
                given = "" if name in ENDPOINTS else f", not {value!r}"
                raise UsageError(f"{name}{where} must be {rule}{given}.") from None
        return replace(self, **parsed)

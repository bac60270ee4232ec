"""Makes a LangSmith trace that reads at a glance.

LangChain records a span for every node and every hook of every middleware, each with the whole
state, and has no setting to leave one out. So ours are dropped on their way to the client.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config, merge_configs
from langchain_core.tracers.langchain import LangChainTracer, get_client
from langsmith.run_helpers import get_tracing_context
from langsmith.utils import tracing_is_enabled

from citescout.agents.extensions import Extensions
from citescout.agents.surveyor import NAME as SURVEYOR
from citescout.evidence.previews import excerpt
from citescout.llm.redaction import Redaction
from citescout.middleware.search import SEARCHER

_NODES = ("model", "tools", "plan", "take", "send", "read", "tabulate")
_BORROWED = ("SubAgentMiddleware", "TodoListMiddleware")
"""The middleware that our agents have from the libraries."""
_HOOK = re.compile(r"\.(?:before|after|a?wrap)_(?:agent|model|model_call|tool_call)$")
_ID_LENGTH = 36
_CONTENT = ("name", "inputs", "outputs", "error", "extra", "tags")


def with_lean_trace(
    config: RunnableConfig, mode: str | None = None, redaction: Redaction | None = None
) -> RunnableConfig:
    """Unchanged if tracing is off, or if the run is part of a trace that is somebody else's."""
    if tracing_is_enabled() is not True or has_tracer(config):
        return config
    context = get_tracing_context()
    client: Any = _LeanClient(context["client"] or get_client(), mode, redaction or Redaction(()))
    tracer = LangChainTracer(client=client, project_name=context["project_name"])
    return merge_configs(config, {"callbacks": [tracer]})


def traced_for(
    extensions: Extensions, config: RunnableConfig | None, mode: str | None = None
) -> RunnableConfig:
    """`with_lean_trace`, redacted as all of the user's middleware would."""
    redaction = Redaction([*extensions.middleware, *extensions.searcher_middleware])
    return with_lean_trace(config or {}, mode, redaction)


def has_tracer(config: RunnableConfig | None) -> bool:
    callbacks = ensure_config(config).get("callbacks") or []
    handlers = callbacks.handlers if isinstance(callbacks, BaseCallbackManager) else callbacks
    return any(isinstance(handler, LangChainTracer) for handler in handlers)


class _LeanClient:
    """Passes one run's spans on to LangSmith's client, less the plumbing."""

    def __init__(self, client: Any, mode: str | None, redaction: Redaction) -> None:
        self._client = client
        self._about = {"mode": mode} if mode else {}
        self._redaction = redaction
        self._ours = {*_BORROWED, *_our_middleware(AgentMiddleware)}
        self._root: str | None = None
        self._parent = ""
        """The root's. A run that is resumed has a second root beside the first."""
        self._dropped: set[str] = set()
        self._searchers: dict[str, tuple[str, str]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    def create_run(self, **run: Any) -> None:
        name, key = run["name"], str(run["id"])
        is_root = self._root is None or str(run.get("parent_run_id")) == self._parent
        if is_root:
            self._root, self._parent = key, str(run.get("parent_run_id"))
        elif name == SEARCHER:
            state = run["inputs"]
            self._searchers[key] = state.get("node", name), _text(state["messages"][-1])
        elif name == SURVEYOR:
            state = run["inputs"]
            self._searchers[key] = state["node"], state["assignment"]["path"]
        elif name == "task" or (run["run_type"] == "chain" and self._is_plumbing(name)):
            self._dropped.add(key)
            return
        self._client.create_run(**self._redacted(self._lean(key, run)))

    def update_run(self, **run: Any) -> None:
        if (key := str(run["run_id"])) not in self._dropped:
            self._client.update_run(**self._redacted(self._lean(key, run)))

    def _is_plumbing(self, name: str) -> bool:
        return name in _NODES or (bool(_HOOK.search(name)) and name.partition(".")[0] in self._ours)

    def _redacted(self, run: dict[str, Any]) -> dict[str, Any]:
        """The root has the question before any middleware has seen it, and a search the files."""
        return run | {key: self._redaction.of_record(run[key]) for key in _CONTENT if key in run}

    def _lean(self, key: str, run: dict[str, Any]) -> dict[str, Any]:
        order = [
            step
            for step in run["dotted_order"].split(".")
            if step[-_ID_LENGTH:] not in self._dropped
        ]
        run["dotted_order"] = ".".join(order)
        if len(order) > 1:
            run["parent_run_id"] = order[-2][-_ID_LENGTH:]
        outputs = run.get("outputs") or {}
        if key in self._searchers:
            node, query = self._searchers[key]
            run["name"], run["inputs"] = f"{node}: {excerpt(query, '', 80)}", {"query": query}
            run["outputs"] = outputs and (outputs.get("row") or _picks(outputs, node))
        elif _HOOK.search(run.get("name") or ""):  # the user's, with all of the thread in its state
            run["inputs"], run["outputs"] = {}, outputs and {"changed": sorted(outputs)}
        elif key == self._root and (answer := outputs.get("answer")):
            run["outputs"] = {"answer": answer, "usage": answer["usage"]}
            run["extra"].setdefault("metadata", {}).update(self._about | _summary(answer))
        elif key == self._root and (survey := outputs.get("survey")):
            run["outputs"] = {"survey": survey, "usage": survey["usage"]}
            about = {"mode": "survey", "model": survey["model"], "tokens": _tokens(survey)}
            run["extra"].setdefault("metadata", {}).update(about)
        elif key == self._root and outputs:  # paused, with all of the thread in its state
            run["outputs"] = {}
        return run


def _our_middleware(base: type[Any]) -> Iterator[str]:
    for kind in base.__subclasses__():
        if kind.__module__.startswith("citescout."):
            yield kind.__name__
        yield from _our_middleware(kind)


def _summary(answer: dict[str, Any]) -> dict[str, Any]:
    return {
        "model": answer["model"],
        "status": answer["status"],
        "tokens": _tokens(answer),
        "verdicts": dict(Counter(claim["verdict"] for claim in answer["claims"])),
    }


def _tokens(result: dict[str, Any]) -> dict[str, int]:
    nodes = result["usage"]["nodes"]
    return {node["name"]: node["input_tokens"] + node["output_tokens"] for node in nodes}


def _picks(outputs: dict[str, Any], node: str) -> dict[str, Any]:
    found = outputs.get("findings", {}).get(node, {})
    picked = [f"{p['path']}:{p['first_line']}-{p['last_line']}" for p in found.get("picked", ())]
    return {"picked": picked, "declined": found.get("declined", False)}


def _text(message: Any) -> str:
    return str(message["content"] if isinstance(message, dict) else message.text)

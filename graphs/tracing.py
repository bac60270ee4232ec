"""Makes a LangSmith trace that reads at a glance.

LangChain records a span for every node and every hook of every middleware, each with the whole
state, and has no setting to leave one out. So ours are dropped on their way to the client.
"""

import re
from collections import Counter
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config, merge_configs
from langchain_core.tracers.langchain import LangChainTracer, get_client
from langsmith.run_helpers import get_tracing_context
from langsmith.utils import tracing_is_enabled

from citescout.agents.surveyor import NAME as SURVEYOR
from citescout.evidence.previews import excerpt
from citescout.middleware.search import SEARCHER

_PLUMBING = re.compile(
    r"model|tools|task|plan|take|send|read|tabulate"
    r"|(?:Survey|Document|Question|DirectReply|CitedAnswer|Usage|ThreadSummary|SubAgent|FanOut"
    r"|Evidence|Writer|ModelGuard|\w*PromptCaching|Search|OneSearch|ToolLoop|SoundCalls|SingleCall"
    r"|TodoList|Approval)Middleware\.\w+"
)
_HOOK = re.compile(r"\.(?:before|after|a?wrap)_(?:agent|model|model_call|tool_call)$")
_ID_LENGTH = 36


def with_lean_trace(config: RunnableConfig, mode: str) -> RunnableConfig:
    """Unchanged if tracing is off, or if the run is part of a trace that is somebody else's."""
    callbacks = ensure_config(config).get("callbacks") or []
    handlers = callbacks.handlers if isinstance(callbacks, BaseCallbackManager) else callbacks
    if tracing_is_enabled() is not True or any(isinstance(h, LangChainTracer) for h in handlers):
        return config
    context = get_tracing_context()
    client: Any = _LeanClient(context["client"] or get_client(), mode)
    tracer = LangChainTracer(client=client, project_name=context["project_name"])
    return merge_configs(config, {"callbacks": [tracer]})


class _LeanClient:
    """Passes one run's spans on to LangSmith's client, less the plumbing."""

    def __init__(self, client: Any, mode: str) -> None:
        self._client = client
        self._mode = mode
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
        elif _PLUMBING.fullmatch(name) and (run["run_type"] == "chain" or name == "task"):
            self._dropped.add(key)
            return
        self._client.create_run(**self._lean(key, run))

    def update_run(self, **run: Any) -> None:
        if (key := str(run["run_id"])) not in self._dropped:
            self._client.update_run(**self._lean(key, run))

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
            run["extra"].setdefault("metadata", {}).update(mode=self._mode, **_summary(answer))
        elif key == self._root and (survey := outputs.get("survey")):
            run["outputs"] = {"survey": survey, "usage": survey["usage"]}
            about = {"mode": "survey", "model": survey["model"], "tokens": _tokens(survey)}
            run["extra"].setdefault("metadata", {}).update(about)
        elif key == self._root and outputs:  # paused, with all of the thread in its state
            run["outputs"] = {}
        return run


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

"""What a scripted model is asked, what it can reply, and one that does as it is told."""

import re
from dataclasses import dataclass, field

from citescout.prompts import prompt
from citescout.text.words import key_terms


@dataclass
class Request:
    body: dict
    system: str
    tools: dict[str, str]
    """Each tool's name and its JSON."""
    messages: list[tuple[str, str]]
    """Role (user, assistant or tool) and text; an assistant's includes its tool calls."""

    @property
    def parts(self):
        return [*self.tools.values(), self.system, *(text for _, text in self.messages)]

    @property
    def role(self):
        names = ("searcher", "summariser", "writer", "direct", "files", "describer", "formatter")
        return next((name for name in names if self.system.startswith(prompt(name))), "coordinator")

    @property
    def turn(self):
        start = max(i for i, (role, _) in enumerate(self.messages) if role == "user")
        return self.messages[start:]

    @property
    def question(self):
        return self.turn[0][1].rpartition("Question: ")[2]

    @property
    def results(self):
        return [text for role, text in self.turn if role == "tool"]

    @property
    def passages(self):
        shown = "\n".join(text for _, text in self.turn)
        found = re.findall(r'<passage n="(\d+)"[^\n]*\n(.*?)\n</passage>', shown, re.DOTALL)
        return {int(number): text for number, text in found}


@dataclass
class Reply:
    text: str = ""
    calls: list[tuple[str, dict | str]] = field(default_factory=list)
    """Each tool's name and its arguments; as a string, they are sent as they stand."""
    stop: str = ""
    delay: float = 0
    cut: bool = False
    """Whether the connection drops before the end."""


@dataclass
class Fault:
    status: int
    message: str = "Something went wrong"
    headers: dict = field(default_factory=dict)
    delay: float = 0


def tasks(*queries):
    return Reply(calls=[("task", {"description": q, "subagent_type": "searcher"}) for q in queries])


def cooperative(request):
    """Delegates, picks, reads and cites as the prompts ask, choosing by shared words."""
    if request.role == "summariser":
        return Reply("The user asked about the handbook.")
    if request.role == "searcher":
        return Reply(" ".join(ids_in(request.turn[0][1])[:3]) or "NONE")
    if request.passages or request.role == "writer":
        return answer(request)
    words = [word for word in re.findall(r"\w+", request.question) if len(word) > 3] or ["docs"]
    if request.role == "coordinator" and not request.results:
        half = -(-len(words) // 2)
        return tasks(" ".join(words[:half]) + " overview", " ".join(words[half:]) + " example")
    if request.role == "direct" and not request.results:
        return Reply(calls=[("search_docs", {"queries": [request.question]})])
    if request.role == "direct" and (ids := ids_in(request.results[-1])):
        return Reply(calls=[("read_docs", {"ids": ids[:4]})])
    if request.role == "files" and not request.results:
        return Reply(calls=[("grep", {"text": max(words, key=len).lower()})])
    if request.role == "files" and (path := re.match(r"(.+?):\d+: ", request.results[-1])):
        return Reply(calls=[("read_file", {"path": path[1]})])
    return Reply("NOT FOUND: The documents don't say.")


def answer(request):
    """The two lines that share most words with the question, each with its mark."""
    wanted = set(key_terms(request.question))
    lines = [
        (re.sub(r"^\d+\t", "", line).strip(" .*#|>")[:300], number)
        for number, text in request.passages.items()
        for line in text.split("\n")
        if len(line.split()) > 5 and line.count("`") % 2 == 0 and "```" not in line
    ]
    lines.sort(key=lambda line: -len(wanted.intersection(key_terms(line[0]))))
    return Reply(" ".join(f"{line} [{n}]." for line, n in lines[:2]) or "NOT FOUND: Nothing says.")


def ids_in(previews):
    return re.findall(r"^([a-z2-7]{8}) .+:\d+", previews, re.MULTILINE)


def picking(request):
    """A searcher that picks all that its last tool gave it."""
    last = request.results[-1]
    return Reply(" ".join(re.findall(r'<passage id="(\w+)"', last) + ids_in(last)) or "NONE")


def question_writer(request):
    """Writes a question for `eval make`, and finds no answer to one that it is asked to vet."""
    if request.system == prompt("vetter"):
        return Reply("No.")
    quotes = [max(text.split("\n"), key=len) for text in request.passages.values()]
    name = abs(hash(request.turn[0][1]))
    return Reply(f"**Question:** {name}?\nAnswer: so\n" + "\n".join(f"Quote: {q}" for q in quotes))


def by_role(**scripts):
    """Replies for some roles, as functions or as lists to give in order; the rest cooperate.

    `None`, or a list that has run out, also means the cooperative reply.
    """

    def script(request):
        given = scripts.get(request.role)
        if isinstance(given, list):
            given = given.pop(0) if given else None
        return (given(request) if callable(given) else given) or cooperative(request)

    return script

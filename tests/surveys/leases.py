"""A few leases, and a scripted searcher that answers from the sentences that it is shown."""

import re

from citescout.prompts import prompt
from tests.support.script import Reply, cooperative

LAW, ASSIGNED = "Which law governs it?", "Can it be assigned?"
LEASES = {
    "dock.md": "# Dock\n\nThe tenant may assign this lease.\n\nDutch law governs this lease.\n",
    "mill.md": "# Mill lease\n\nThe tenant may not assign it. Rent is due monthly.\n",
    "old/yard.txt": "This lease of the yard runs for a year.\nFrench law governs this lease.\n",
}


def long_lease(*clauses):
    """With each clause somewhere among a hundred that say nothing."""
    filler = [f"Schedule item {n} lists the fixtures of room {n}. " * 8 for n in range(100)]
    for n, clause in enumerate(clauses, 1):
        filler.insert(n * 40, clause)
    return "".join(f"## Part {n}\n\n{text}\n\n" for n, text in enumerate(filler))


def is_surveyor(request):
    return request.system.startswith(prompt("surveyor"))


def calls(model):
    return [request for request in model.requests() if is_surveyor(request)]


def path_in(request):
    return re.search(r'source="([^"|]+?)(?: \||")', request.turn[0][1])[1]


def questions_in(request):
    return re.findall(r"^\d+\. (.+)", request.turn[0][1].rpartition("Questions:")[2], re.M)


def reader(request):
    if not is_surveyor(request):
        return cooperative(request)
    text = " ".join(request.passages.values())
    lines = (_line(question, text) for question in questions_in(request))
    return Reply("\n".join(f"{number} | {line}" for number, line in enumerate(lines, 1)))


def _line(question, text):
    if question == LAW and (found := re.search(r"(\w+ law) governs this lease", text)):
        return f"{found[1]} | {found[0]}"
    if question == ASSIGNED and (found := re.search(r"The tenant may (not )?assign[^.]*", text)):
        return f"{'no' if found[1] else 'yes'} | {found[0]}"
    return "NOT SAID"

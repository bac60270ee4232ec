import asyncio
import re

SONNET = "anthropic:claude-sonnet-5-6"
MODELS = [SONNET, "openai:served-locally", "ollama:small"]
QUICK_TO_IMPORT = "ollama:small"
"""For a test that starts a process: Anthropic's and OpenAI's clients take seconds to import."""
QUESTION = "How long does the old key keep working after a rotation?"


def assert_true_citations(answer, docs):
    """Every mark has its citation, in order of first use, and every quote is in its lines."""
    marks = list(dict.fromkeys(map(int, re.findall(r"(?<![\w\\])\[(\d+)\]", answer.text))))
    assert marks == [c.number for c in answer.citations] == list(range(1, len(marks) + 1))
    assert answer.citations
    for citation in answer.citations:
        lines = (docs / citation.path).read_bytes().decode().split("\n")
        assert citation.quote.strip()
        assert citation.quote in "\n".join(lines[citation.first_line - 1 : citation.last_line])


def ask_by(way, scout, *arguments, **settings):
    """The answer, through any of the four ways to ask."""

    async def last_event():
        return [event async for event in scout.astream(*arguments, **settings)][-1]

    match way:
        case "ask":
            return scout.ask(*arguments, **settings)
        case "aask":
            return asyncio.run(scout.aask(*arguments, **settings))
        case "stream":
            return list(scout.stream(*arguments, **settings))[-1]
        case "astream":
            return asyncio.run(last_event())


WAYS = ["ask", "aask", "stream", "astream"]

"""An agent that writes keywords and a description for a file or a passage."""

import re

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.single_call import create_single_call
from citescout.evidence.previews import excerpt
from citescout.llm.sizes import limited
from citescout.prompts import prompt
from citescout.stores.metadata_import import keywords_in

NODE = "describer"
OUTPUT_TOKENS = 1000
"""Two lines, and room for a model that thinks first."""
MOST_KEYWORDS = 20

_LABEL = re.compile(r"^\W*(description|keywords)\W*?:[*\s]*", re.IGNORECASE | re.MULTILINE)


def create_describer(deps: Dependencies) -> Graph:
    return create_single_call(deps, NODE, prompt(NODE), limited(deps.model.chat, OUTPUT_TOKENS))


def parse_reply(text: str) -> tuple[list[str], str]:
    """The keywords and the description. Labelled lines survive a weak model better than JSON."""
    _, *parts = _LABEL.split(text)
    found = {label.lower(): value for label, value in zip(parts[::2], parts[1::2], strict=True)}
    listed = keywords_in(found.get("keywords", "").strip().partition("\n\n")[0])
    keywords = [re.sub(r"^(?:[-*]|\d+\.) ", "", word).strip("\"'`. ") for word in listed]
    description = found.get("description", "").strip().partition("\n")[0]
    return list(dict.fromkeys(keywords))[:MOST_KEYWORDS], excerpt(description, "", 300)

"""Ask a folder of documents a question; get a short answer with checked citations.

The names in `__all__` are the public interface. Everything in the submodules may change.
"""

from citescout.middleware.answer import Answer
from citescout.middleware.approval import WebCall
from citescout.middleware.events import Activity, Draft, Indexing
from citescout.middleware.usage import NodeUsage, Usage
from citescout.retrieval.citations import Citation
from citescout.retrieval.errors import CitescoutError, UsageError
from citescout.retrieval.index import IndexReport
from citescout.retrieval.passage import Passage
from citescout.scout import Scout

__all__ = [
    "Activity",
    "Answer",
    "Citation",
    "CitescoutError",
    "Draft",
    "IndexReport",
    "Indexing",
    "NodeUsage",
    "Passage",
    "Scout",
    "Usage",
    "UsageError",
    "WebCall",
]

"""Ask a folder of documents a question; get a short answer with checked citations.

The names in `__all__` are the public interface. Everything in the submodules may change.
"""

from citescout.core.answer import Answer, Part
from citescout.core.approval import WebCall
from citescout.core.citation import Box, Citation, Snapshot, TableUse
from citescout.core.claim import Claim
from citescout.core.errors import CitescoutError, UsageError
from citescout.core.events import Activity, Draft, Indexing
from citescout.core.passage import Passage
from citescout.core.survey import Cell, Estimate, Row, Survey
from citescout.core.thread import Exchange, Thread
from citescout.core.usage import NodeUsage, Usage
from citescout.core.view import Element, Listing, View
from citescout.scout import Scout
from citescout.stores.report import IndexReport

__all__ = [
    "Activity",
    "Answer",
    "Box",
    "Cell",
    "Citation",
    "CitescoutError",
    "Claim",
    "Draft",
    "Element",
    "Estimate",
    "Exchange",
    "IndexReport",
    "Indexing",
    "Listing",
    "NodeUsage",
    "Part",
    "Passage",
    "Row",
    "Scout",
    "Snapshot",
    "Survey",
    "TableUse",
    "Thread",
    "Usage",
    "UsageError",
    "View",
    "WebCall",
]

"""Puts the seconds that LangChain takes to import to use. Importing this doesn't import it."""

import logging
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from threading import Event

from citescout.config.settings import Settings
from citescout.core.stopping import result_of, stopped_by
from citescout.evidence.findings import finding_for
from citescout.library import Library
from citescout.planning.intents import is_small_talk
from citescout.planning.question import read_question
from citescout.text.languages import ENGLISH, language_of


@contextmanager
def warming_up(library: Library, settings: Settings, question: str) -> Iterator[None]:
    """Meanwhile, loads the encoders and ranks for the question, and waits for that at the end.

    The results are thrown away. The question's own search finds the cross-encoder's scores ready.
    """
    if "langchain.agents" in sys.modules or not _is_worthwhile(library, settings, question):
        yield
        return
    import_module("numpy")  # which both threads need, and which two can't safely import at once
    flag, worker = Event(), ThreadPoolExecutor(1, thread_name_prefix="warm-up")
    view = library.within(settings.scope).only(settings.paths).ranked_by(settings.ranking)
    try:
        done = worker.submit(_rank, view, question, flag)
        yield
        result_of(done)
    finally:
        flag.set()
        worker.shutdown(wait=False)


def _is_worthwhile(library: Library, settings: Settings, question: str) -> bool:
    """Only where it calls no service, and starts no long job whose progress nobody would see."""
    return (
        settings.mode in ("fanout", "rag", "direct")
        and settings.ranking == "hybrid"
        and settings.embeddings is None
        and settings.reranker is None
        and not is_small_talk(question)
        and library.source.has_files
        and bool(library.local_index.paths())
        and language_of(question) == ENGLISH
    )


def _rank(library: Library, question: str, flag: Event) -> None:
    try:
        with stopped_by(flag):
            if library.languages()[0] == ENGLISH:
                library.count_backlog()
                read = read_question(question)
                finding_for(library, read, read.query)
    except Exception:  # the question's own search meets the same fault, and reports it
        logging.getLogger("citescout").debug("The warm-up failed.", exc_info=True)

"""The other processes of test_crashes.py. Usage: indexer.py ROLE FOLDER."""

import os
import resource
import signal
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from citescout.core.errors import CitescoutError
from citescout.core.passage import Passage
from citescout.documents.folder import Folder
from citescout.library import Library
from citescout.stores.tantivy import update
from citescout.stores.tantivy.index import Index
from citescout.stores.tantivy.store import Store


def die(docs):
    """For each line of input, index in a fork and signal it after a delay. Forks start quickly."""
    import filelock  # noqa: F401 (imported once, here, and not in each fork)

    update.CHECKPOINT_SECONDS = 0.005
    for line in sys.stdin:
        number, delay = line.split()
        started = time.monotonic()
        if not (child := os.fork()):
            signal.signal(signal.SIGINT, signal.default_int_handler)
            try:
                Index(Folder([docs])).refresh()
            except KeyboardInterrupt:
                os._exit(2)
            except BaseException:  # noqa: BLE001
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        if int(number):
            time.sleep(float(delay))
            os.kill(child, int(number))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        print(status, time.monotonic() - started, flush=True)


def abandon(directory):
    """Die as the eighth commit sets off a merge. The first segment is the largest, so it leads."""
    with Store(directory).writing() as batch:
        for segment in range(8):
            batch.add([Passage(f"{segment}.md", 1, 1, "", "old")])
            batch.add([Passage("other.md", 1, 1, "", "filler")] * (300 - segment))
            batch.commit(b"")
        os._exit(0)


def fill(docs, size):
    """Index where no file can grow beyond `size`."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), int(size)))
    library = Library(Folder([docs]), ranking="keyword")
    print(library.refresh().notices, len(library.search(["invoices"], 5)))
    try:
        library.index.refresh(insist=True)
    except CitescoutError as error:
        sys.exit(str(error))


def ask(docs):
    """In several threads: edit a file, then see that its old text is never found."""
    library = Library(Folder([docs]), ranking="keyword")

    def edit_and_ask(thread):
        name = f"{os.getpid()}-{thread}.md"
        for edition in range(4):
            text = f"asker{os.getpid()}x{thread} edition {edition}"
            (docs / name).write_text(text)
            report = library.refresh()
            found = [h.passage.text for h in library.search([text], 50) if h.passage.path == name]
            assert found == [text] or (report.pending and not found), (found, report)

    with ThreadPoolExecutor() as pool:
        list(pool.map(edit_and_ask, range(3)))


if __name__ == "__main__":
    role, docs, *rest = sys.argv[1:]
    {"die": die, "abandon": abandon, "fill": fill, "ask": ask}[role](Path(docs), *rest)

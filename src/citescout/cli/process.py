"""What a command may do to its interpreter when that exists for one question only."""

import gc
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

INTERRUPTED = 130
_GRACE_SECONDS = 1
_ALLOCATIONS = 200_000
"""Between collections. At Python's default, the imports set off hundreds that free little."""


@contextmanager
def short_lived() -> Iterator[None]:
    gc.set_threshold(_ALLOCATIONS)
    try:
        yield
    except KeyboardInterrupt:
        # Python would wait at exit for a thread that is stuck in a call to some server.
        timer = Timer(_GRACE_SECONDS, os._exit, [INTERRUPTED])
        timer.daemon = True
        timer.start()
        # If it ends before that, LangGraph logs that it can't schedule work in an exiting process.
        logging.getLogger("concurrent.futures").disabled = True
        raise
    finally:
        gc.freeze()  # or the exit would search every imported module for cycles

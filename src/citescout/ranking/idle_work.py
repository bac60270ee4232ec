"""Does slow work in the pauses between searches, for as long as the process lives."""

import logging
import threading
import time
from collections.abc import Callable, Iterator

PAUSE_SECONDS = 3.0
"""How long after a search the work waits, since the rest of an answer needs the cores too."""
_POLL_SECONDS = 0.05


class IdleWork:
    """Its thread is no daemon, which could be cut off in native code. It ends with the main one."""

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._not_before = 0.0

    def postpone(self) -> None:
        self._not_before = time.monotonic() + PAUSE_SECONDS

    def start(self, steps: Callable[[], Iterator[None]]) -> None:
        """Unless earlier work is still going on."""
        with self._lock:
            self.postpone()
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._run, args=[steps], name="idle work")
                self._thread.start()

    def _run(self, steps: Callable[[], Iterator[None]]) -> None:
        remaining = steps()
        try:
            while threading.main_thread().is_alive():
                if time.monotonic() < self._not_before:
                    time.sleep(_POLL_SECONDS)
                else:
                    next(remaining)
        except StopIteration:
            return
        except Exception as error:  # noqa: BLE001 - no caller is there to catch it
            logging.getLogger("citescout").warning("Work in the background stopped: %s", error)

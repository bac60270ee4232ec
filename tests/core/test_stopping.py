from concurrent.futures import Future
from threading import Event

import pytest

from citescout.core.stopping import Stopped, in_background, results_of, sleep, stopped_by


@pytest.fixture
def stopped():
    flag = Event()
    flag.set()
    with stopped_by(flag):
        yield


@pytest.mark.usefixtures("stopped")
def test_stopped_work_neither_waits_nor_starts():
    begun, queued = Future(), Future()
    begun.set_running_or_notify_cancel()
    for attempt in (
        lambda: sleep(600),
        lambda: in_background(print),
        lambda: results_of([begun, queued]),
    ):
        with pytest.raises(Stopped):
            attempt()
    assert (begun.cancelled(), queued.cancelled()) == (False, True)

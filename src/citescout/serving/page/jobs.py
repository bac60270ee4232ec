"""Work that outlasts a request. A browser only watches it, so losing one loses nothing."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from threading import Event
from typing import Any, ClassVar, TypeVar

from anyio import to_thread
from starlette.exceptions import HTTPException

from citescout import CitescoutError, Indexing
from citescout.core.progress import Progress
from citescout.core.stopping import Stopped, raise_if_stopped, stopped_by

MOST_RUNNING = 32
"""For one visitor."""
_KEPT, _KEPT_SECONDS = 50, 24 * 3600
"""Of each visitor's that have ended."""
_BROKEN = "Something went wrong in citescout itself. The terminal that runs it has the details."

_T = TypeVar("_T")
_Job = TypeVar("_Job", bound="Job")


class Job:
    """Its state changes only on the event loop, and each change is followed by `changed`."""

    template: ClassVar[str]

    def __init__(self, id: str) -> None:
        self.id = id
        self.started = time.time()
        self.version = 0
        self.is_running = True
        self.was_stopped = False
        self.error = ""
        self.progress: Indexing | None = None
        self.held: object = None
        """What waits for the visitor's yes or no."""
        self.holds = 0
        """How many things have waited, so that a late yes can't be taken for the next one's."""
        self._change = asyncio.Event()
        self._decision: asyncio.Future[bool] | None = None
        self._task: asyncio.Task[None] | None = None

    def begin(self, work: Coroutine[Any, Any, None]) -> None:
        self._task = asyncio.create_task(work)
        self._task.add_done_callback(self._end)

    async def stop(self) -> None:
        if self._task and not self._task.cancelling():  # a second would cut its tidying up short
            self._task.cancel()
        await self.ended()

    async def ended(self) -> None:
        if self._task and self.is_running:
            await asyncio.wait([self._task])

    def changed(self) -> None:
        self.version += 1
        self._change.set()
        self._change = asyncio.Event()

    async def has_news(self, seen: int, seconds: float) -> bool:
        """Waits at most so long for another version than the one seen."""
        if self.is_running and self.version == seen:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._change.wait(), seconds)
        return self.version != seen or not self.is_running

    def report(self, progress: Indexing | None) -> None:
        self.progress = None if progress and 0 < progress.total <= progress.done else progress
        self.changed()

    async def hold(self, what: object) -> bool:
        self._decision = asyncio.get_running_loop().create_future()
        self.held, self.holds = what, self.holds + 1
        self.changed()
        try:
            return await self._decision
        finally:
            self.held = None
            self.changed()

    def decide(self, hold: int, is_approved: bool) -> None:
        if hold == self.holds and self._decision and not self._decision.done():
            self._decision.set_result(is_approved)

    async def in_thread(self, call: Callable[[Progress], _T]) -> _T:
        """For a call that blocks. It ends soon after the job is stopped."""
        loop, flag = asyncio.get_running_loop(), Event()

        def progress(job: str, done: int, total: int) -> None:
            raise_if_stopped()
            if done == total or done % max(1, total // 200) == 0:
                loop.call_soon_threadsafe(self.report, Indexing(job, done, total))

        def run() -> _T:
            try:
                with stopped_by(flag):
                    return call(progress)
            except Stopped:
                raise asyncio.CancelledError from None

        try:
            return await to_thread.run_sync(run, abandon_on_cancel=True)
        except asyncio.CancelledError:
            flag.set()
            raise

    def _end(self, task: asyncio.Task[None]) -> None:
        if task.cancelled():
            self.was_stopped = True
        elif isinstance(error := task.exception(), CitescoutError):
            self.error = str(error)
        elif error:
            logging.getLogger("citescout").error("A job of the page failed.", exc_info=error)
            self.error = _BROKEN
        self.is_running, self.progress = False, None
        self.changed()


class Jobs:
    """Each belongs to whoever began it, and can be found by nobody else."""

    def __init__(self) -> None:
        self._owned: dict[Hashable, dict[str, Job]] = {}

    def of(self, owner: Hashable, kind: type[_Job]) -> list[_Job]:
        """The oldest first."""
        return [job for job in self._owned.get(owner, {}).values() if isinstance(job, kind)]

    def find(self, owner: Hashable, id: str, kind: type[_Job]) -> _Job | None:
        return job if isinstance(job := self._owned.get(owner, {}).get(id), kind) else None

    def start(
        self, owner: Hashable, job: _Job, work: Callable[[_Job], Coroutine[Any, Any, None]]
    ) -> _Job:
        """The browser chooses the id, so a request that is sent twice is carried out once."""
        if earlier := self.find(owner, job.id, type(job)):
            return earlier
        self._tidy()
        jobs = self._owned.setdefault(owner, {})
        if job.id in jobs or sum(each.is_running for each in jobs.values()) >= MOST_RUNNING:
            raise HTTPException(429, "Too much is running. Wait for something to end, or stop it.")
        jobs[job.id] = job
        job.begin(work(job))
        return job

    def forget(self, owner: Hashable, job: Job) -> None:
        self._owned.get(owner, {}).pop(job.id, None)

    def _tidy(self) -> None:
        for owner, jobs in list(self._owned.items()):
            ended = [job for job in jobs.values() if not job.is_running]
            for age, job in enumerate(reversed(ended)):
                if age >= _KEPT or job.started < time.time() - _KEPT_SECONDS:
                    del jobs[job.id]
            if not jobs:
                del self._owned[owner]

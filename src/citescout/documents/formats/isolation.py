"""Runs the readers of binary formats in a process of their own, the converter.

There a file that makes one spin, swell or crash costs only itself, and it doesn't matter that
PDFium can't be shared between threads. Starting a process takes far longer than reading most
files, so a converter that has met no trouble is kept for the next.
"""

import atexit
import json
import os
import signal
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from tempfile import TemporaryFile
from typing import IO

from citescout.core import limits
from citescout.core.errors import UnavailableError, UnreadableError
from citescout.core.stopping import raise_if_stopped, stop_flag
from citescout.documents.structure.document import Document
from citescout.documents.structure.packing import unpack

IDLE_SECONDS = 30
"""How long a converter waits for another file before it gives its memory back."""

_CRASHES = (signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV)
_FRAME = struct.Struct("!BQ")


class Message(IntEnum):
    REQUEST = 0
    CONTENT = 1
    RESULT = 2
    REFUSAL = 3
    EXHAUSTED = 4
    """A refusal after which the converter is not to be trusted."""
    PROGRESS = 5
    """Starts the clock again."""


def send(pipe: IO[bytes], message: Message, body: bytes = b"") -> None:
    pipe.write(_FRAME.pack(message, len(body)))
    pipe.write(body)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[Message, bytes]:
    if len(head := pipe.read(_FRAME.size)) == _FRAME.size:
        message, size = _FRAME.unpack(head)
        if len(body := pipe.read(size)) == size:
            return Message(message), body
    raise EOFError


def convert(path: str, content: bytes) -> Document:
    return unpack(path, _ask(content, "read", path))


def page_sizes(pdf: bytes) -> list[tuple[float, float]]:
    return [(width, height) for width, height in json.loads(_ask(pdf, "page_sizes"))]


def page_picture(pdf: bytes, number: int, width: int) -> bytes:
    return _ask(pdf, "page_picture", number, width)


def _ask(content: bytes, *job: str | int) -> bytes:
    """A job's name and its arguments, put to a converter that nobody else is using."""
    while True:
        converter = _take()
        try:
            message, body = converter.read(job, content)
        except _DiedError as error:
            converter.stop()
            if converter.files > 1:  # an earlier file may be to blame
                continue
            raise error.reason from None
        except BaseException:
            converter.stop()
            raise
        if message is not Message.EXHAUSTED:
            _idle.append(converter)
        else:
            converter.stop()
            if converter.files > 1:
                continue
        if message is not Message.RESULT:
            raise UnreadableError(body.decode())
        return body


class _DiedError(Exception):
    def __init__(self, reason: UnreadableError) -> None:
        self.reason = reason


class _Converter:
    def __init__(self) -> None:
        # -P keeps the working folder off the path, where a user's html.py would be imported.
        command = [sys.executable, "-P", "-m", "citescout.documents.formats.converter"]
        # Libraries would start a thread for each core, and each counts against the limit on memory.
        pools = "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS", "TOKIO_WORKER_THREADS"
        environment = os.environ | dict.fromkeys(pools, "1")
        pipe = subprocess.PIPE
        try:
            self._errors = TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=self._errors, env=environment
            )
        except OSError as error:
            raise UnavailableError(f"its reader could not be started ({error})") from error
        self.files = 0
        self._deadline = time.monotonic() + IDLE_SECONDS
        self._is_busy = self._timed_out = False
        self._stopped, self._unwanted = threading.Event(), stop_flag()
        threading.Thread(target=self._watch, daemon=True).start()

    def read(self, job: Sequence[str | int], content: bytes) -> tuple[Message, bytes]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        seconds = limits.EXTRACTION_SECONDS
        request = job, seconds, limits.EXTRACTION_MEMORY, limits.UNPACKED_BYTES
        self.files, self._unwanted = self.files + 1, stop_flag()
        self._deadline, self._is_busy = time.monotonic() + seconds, True
        try:
            send(requests, Message.REQUEST, json.dumps(request).encode())
            send(requests, Message.CONTENT, content)
            while (reply := receive(replies))[0] is Message.PROGRESS:
                self._deadline = time.monotonic() + seconds
        except (EOFError, OSError, ValueError) as error:
            raise_if_stopped()  # for which the file is not to blame
            if self._timed_out or self._was_out_of_cpu():
                raise _too_slow(seconds) from error
            raise _DiedError(self._cause_of_death()) from error
        if time.monotonic() > self._deadline:
            raise _too_slow(seconds)
        self._deadline, self._is_busy = time.monotonic() + IDLE_SECONDS, False
        return reply

    def stop(self) -> None:
        self._stopped.set()
        self._process.kill()
        self._process.wait()
        for file in filter(None, (self._process.stdin, self._process.stdout, self._errors)):
            with suppress(OSError):  # there may be bytes left for a process that is gone
                file.close()

    def _watch(self) -> None:
        while not self._stopped.wait(0.5):
            is_busy = self._is_busy  # first, or a new file could be held to the old deadline
            if is_busy and self._unwanted.is_set():
                self._process.kill()
            if time.monotonic() <= self._deadline:
                continue
            if is_busy:
                self._timed_out = True
                self._process.kill()
            else:
                with suppress(ValueError):  # somebody has just taken it
                    _idle.remove(self)
                    self.stop()

    def _was_out_of_cpu(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        return sys.platform == "linux" and self._process.returncode == -signal.SIGXCPU

    def _cause_of_death(self) -> UnreadableError:
        status = self._process.returncode or 0
        if -status in _CRASHES:
            return UnreadableError("crashed its reader; it is damaged, or needs too much memory")
        self._errors.seek(0)
        cause = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        return UnavailableError(f"its reader failed ({cause or f'status {status}'})")


def _too_slow(seconds: int) -> UnreadableError:
    return UnreadableError(f"took over {seconds} seconds to read; split it up")


_idle: list[_Converter] = []


def _take() -> _Converter:
    try:
        return _idle.pop()
    except IndexError:
        return _Converter()


@atexit.register
def stop_converters() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)  # their pipes belong to the parent

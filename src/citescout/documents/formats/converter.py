"""The program that reads binary files, one after another, for `isolation`."""

import json
import os
import signal
import sys
import time
import warnings
from typing import Any

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.documents.formats import read_here
from citescout.documents.formats.isolation import Message, receive, send
from citescout.documents.formats.pdf import on_progress
from citescout.documents.structure.packing import pack


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to deal with
    warnings.simplefilter("ignore")
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # some libraries print

    def restart_clock() -> None:
        _confine()
        send(replies, Message.PROGRESS)

    on_progress.set(restart_clock)
    while True:
        try:
            request, content = receive(sys.stdin.buffer)[1], receive(sys.stdin.buffer)[1]
        except EOFError:
            return
        job, *given = json.loads(request)
        limits.EXTRACTION_SECONDS, limits.EXTRACTION_MEMORY, limits.UNPACKED_BYTES = given
        _confine()
        send(replies, *_reply(content, *job))


def _reply(content: bytes, job: str, *arguments: Any) -> tuple[Message, bytes]:
    try:
        if job == "read":
            return Message.RESULT, pack(read_here(arguments[0], content))
        from citescout.documents.formats.pdf import pictures

        return Message.RESULT, getattr(pictures, job)(content, *arguments)
    except UnreadableError as error:
        return Message.REFUSAL, str(error).encode(errors="replace")
    except MemoryError:
        return Message.EXHAUSTED, b"needs too much memory to read; split it up"


def _confine() -> None:
    """The parent keeps the time too, but it may be killed. Only Linux enforces a memory limit."""
    if sys.platform == "linux":
        import resource

        for kind, limit in (
            (resource.RLIMIT_CPU, int(time.process_time() + limits.EXTRACTION_SECONDS) + 2),
            (resource.RLIMIT_AS, limits.EXTRACTION_MEMORY),
            (resource.RLIMIT_CORE, 0),
        ):
            if (most := resource.getrlimit(kind)[1]) != resource.RLIM_INFINITY:
                limit = min(limit, most)
            resource.setrlimit(kind, (limit, most))


if __name__ == "__main__":
    main()

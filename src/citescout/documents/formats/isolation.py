"""Runs the PDF and DOCX parsers in a process of their own.

There a file that makes one spin, swell or crash costs only itself, and it doesn't matter that
PDFium can't be shared between threads.
"""

import json
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal

from citescout.core import limits
from citescout.core.errors import UnavailableError, UnreadableError

_CRASHES = (signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV)


def convert(kind: Literal["pdf", "docx"], content: bytes) -> Any:
    """What `converter.py` makes of the file."""
    seconds = limits.EXTRACTION_SECONDS
    # -P keeps the script's folder off the path, where our html.py would hide the standard one.
    command = [sys.executable, "-P", str(Path(__file__).with_name("converter.py"))]
    command += [kind, str(int(seconds)), str(limits.EXTRACTION_MEMORY)]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired as error:
        raise UnreadableError(f"took over {seconds} seconds to read; split it up") from error
    except OSError as error:
        raise UnavailableError(f"its reader could not be started ({error})") from error
    if -done.returncode in _CRASHES:
        raise UnreadableError("crashed its reader; it is damaged, or needs too much memory")
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UnavailableError(f"its reader failed ({cause or f'status {done.returncode}'})")
    if len(done.stdout) > limits.UNPACKED_BYTES:
        raise too_much_unpacked()
    reply = json.loads(done.stdout)
    if "refusal" in reply:
        raise UnreadableError(reply["refusal"])
    return reply["result"]


def too_much_unpacked() -> UnreadableError:
    return UnreadableError(
        f"unpacks to over {limits.UNPACKED_BYTES // limits.MEGABYTE} MB; split it up"
    )

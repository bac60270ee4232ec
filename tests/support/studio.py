"""The real `langgraph dev` server, with its checks for blocking calls left on."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
from langgraph_sdk import get_sync_client

ROOT = Path(__file__).parents[2]


@contextmanager
def langgraph_dev(tmp_path, **environment):
    if not (tmp_path / "langgraph.json").exists():
        shutil.copy(ROOT / "langgraph.json", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", tmp_path / "server.log"
    quiet = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, "--port", str(port), "--n-jobs-per-worker", "10"],
            env=os.environ | quiet | {"CITESCOUT_MODEL": "none"} | environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        for _ in range(600):
            assert server.poll() is None, log.read_text()
            try:
                httpx.get(f"{url}/ok", verify=False).raise_for_status()  # quicker, and plain HTTP
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield get_sync_client(url=url, api_key=None)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()

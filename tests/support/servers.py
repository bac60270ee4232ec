"""Real OpenSearch and Postgres on loopback, from conda-forge. Run this file to install them."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx

PACKAGES = ("opensearch>=3,<4", "postgresql")

# Neither server will run as root, and another user may not be able to enter root's checkout.
PREFIX = Path(os.environ.get("SERVICES") or Path(tempfile.gettempdir(), f"citescout-{os.getuid()}"))
UNPRIVILEGED = {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}

# One for all requests, since it is slow to make. It keeps no connection, since servers restart.
_CLIENT = httpx.Client(
    timeout=60, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0)
)

# Stops the server when its input closes, which happens however the tests end.
SUPERVISOR = 'signal=$1; shift; "$@" & read _; kill -s "$signal" $!; wait'


def install():
    PREFIX.mkdir(mode=0o755, exist_ok=True)
    if PREFIX.lstat().st_uid != os.getuid():
        sys.exit(f"{PREFIX} belongs to another user. Set SERVICES to a folder of your own.")
    if (PREFIX / "installed").exists():
        return
    if not shutil.which("micromamba"):
        sys.exit("The servers are installed with micromamba, which is not on the PATH. Install it.")
    print(f"Installing OpenSearch and Postgres in {PREFIX}.", file=sys.stderr)
    channel = ["--override-channels", "-c", "conda-forge"]
    subprocess.run(
        ["micromamba", "create", "-qy", "-p", PREFIX / "env", *channel, *PACKAGES], check=True
    )
    (PREFIX / "env/libexec/opensearch/plugins").mkdir(exist_ok=True)
    (PREFIX / "installed").touch()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """Keeps its port and its data from one `start` to the next."""

    stop_signal = "KILL"

    def __enter__(self):
        assert (PREFIX / "installed").exists(), "No servers are installed. Run make test-services."
        self.port, self.process = free_port(), None
        self.home = Path(tempfile.mkdtemp(prefix="citescout-server-"))
        try:
            if UNPRIVILEGED:
                os.chown(self.home, UNPRIVILEGED["user"], UNPRIVILEGED["group"])
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.home)

    def start(self):
        log = self.home / "output.log"
        with log.open("a") as output:
            self.process = self.launch(
                ["sh", "-c", SUPERVISOR, "sh", self.stop_signal, *self.command()],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        deadline = time.monotonic() + 120
        while not self.is_ready():
            assert time.monotonic() < deadline, log.read_text()[-3000:]
            time.sleep(0.2)

    def stop(self):
        """As abruptly as a crash."""
        if self.process:
            try:
                self.process.communicate(timeout=30)
            finally:
                with suppress(ProcessLookupError):  # as a rule nothing is left of it
                    os.killpg(self.process.pid, signal.SIGKILL)
                self.process = None

    def launch(self, command, **options):
        environment = {"PATH": os.defpath, "HOME": str(self.home), **self.environment()}
        return subprocess.Popen(command, cwd=self.home, env=environment, **UNPRIVILEGED, **options)

    def run(self, *command):
        return self.launch(command, stdout=subprocess.DEVNULL).wait(120) == 0

    def environment(self):
        return {}


class OpenSearch(Server):
    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def prepare(self):
        assert self.run("cp", "-R", PREFIX / "env/libexec/opensearch/config", "config")
        # The stock options write logs into the installation. These start sooner, too.
        agent = PREFIX / "env/libexec/opensearch/agent/opensearch-agent.jar"
        options = ["-Xms768m", "-Xmx768m", "-XX:+UseSerialGC", f"-Djava.io.tmpdir={self.home}"]
        options += ["-XX:TieredStopAtLevel=1"]  # it doesn't live long enough to repay optimising
        options += [f"-javaagent:{agent}", "--add-opens=java.base/java.nio=ALL-UNNAMED"]
        (self.home / "config/jvm.options").write_text("\n".join(options))

    def environment(self):
        return {
            "OPENSEARCH_JAVA_HOME": str(PREFIX / "env/lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(self.home / "config"),
            "OPENSEARCH_TMPDIR": str(self.home),
        }

    def command(self):
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "path.data": self.home / "data",
            "path.logs": self.home / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        flags = [f"-E{name}={value}" for name, value in settings.items()]
        return [PREFIX / "env/libexec/opensearch/bin/opensearch", *flags]

    def is_ready(self):
        try:
            return self.request("GET", "_cluster/health?wait_for_status=yellow").is_success
        except httpx.TransportError:
            return False

    def request(self, method, path, body=None):
        return _CLIENT.request(method, f"{self.url}/{path}", json=body)


class Postgres(Server):
    stop_signal = "QUIT"
    password = "s3cret/word"

    def url(self, database="postgres", password="s3cret%2Fword"):
        return f"postgresql://scout:{password}@127.0.0.1:{self.port}/{database}"

    def prepare(self):
        (self.home / "password").write_text(self.password)
        options = ["-U", "scout", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "-N"]
        assert self.run(PREFIX / "env/bin/initdb", "-D", "data", *options)

    def command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [PREFIX / "env/bin/postgres", "-D", "data", *address]

    def is_ready(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-U", "scout", "-d", "postgres"]
        return self.run(PREFIX / "env/bin/pg_isready", *address)


if __name__ == "__main__":
    install()

"""The hub is a mirror on the loopback address that has nothing but the main branch."""

import hashlib
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest

from citescout.core.errors import EncoderError
from citescout.ranking.encoders import bert, download

CONTENT = b"{}"
SUM = hashlib.sha256(CONTENT).hexdigest()
MODEL = download.Model("owner/model", "score", 8, "a" * 40, (SUM, SUM, SUM))


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        self.send_response(200 if "/resolve/main/" in self.path else 404)
        for name, value in {"ETag": SUM, "X-Repo-Commit": "b" * 40, "Content-Length": "2"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(CONTENT)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.paths, address = [], f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_pinned_commit_is_asked_for_and_the_same_file_will_do(mirror):
    assert download._verified(MODEL, "config.json", download.unwatched).read_bytes() == CONTENT
    assert f"/owner/model/resolve/{MODEL.revision}/config.json" in mirror.paths


@pytest.mark.parametrize(("n", "name"), list(enumerate(download._SOURCES)))
def test_a_file_that_changed_upstream_is_refused(mirror, tmp_path, n, name):
    sums = tuple("0" * 64 if i == n else SUM for i in range(3))
    with pytest.raises(EncoderError, match=f"The {name} of owner/model .* is {SUM}, not 0{{64}}"):
        download.prepared(replace(MODEL, sha256=sums))
    assert not list(tmp_path.rglob(download.GRAPH))


def test_roberta_counts_positions_from_after_the_padding():
    weights = {
        "roberta.embeddings.position_embeddings.weight": np.arange(4),
        "classifier.dense.bias": 1,
        "classifier.out_proj.bias": 2,
    }
    renamed = bert._from_roberta(weights, {"pad_token_id": 1})
    assert renamed.pop("embeddings.position_embeddings.weight").tolist() == [2, 3]
    assert renamed == {"pooler.dense.bias": 1, "classifier.bias": 2}

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest

from citescout.core.stopping import Stopped, stopped_by
from citescout.evidence.findings import finding_for
from citescout.planning.question import read_question
from citescout.ranking.encoders.download import _reporting_to
from tests.conftest import HANDBOOK

SEARCH = """
import sys
from pathlib import Path
from citescout.documents.folder import Folder
from citescout.library import Library
library = Library(Folder([Path(sys.argv[1])]), ranking=sys.argv[2])
print(library.refresh().notices, library.search(["rotate keys"], 1)[0].passage.location)
print(library.coverage(), sorted({"numpy", "onnxruntime", "torch"} & sys.modules.keys()))
"""


def search_in_a_new_process(docs, ranking, **environment):
    command = [sys.executable, "-c", SEARCH, docs, ranking]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_the_int8_cross_encoder_gives_the_scores_on_its_model_card(encoders):
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = encoders.cross_encoder().score("How many people live in Berlin?", texts)
    assert scores == pytest.approx([8.607, -4.320], abs=0.4)


def test_a_stopped_question_drops_its_queued_pairs_and_the_next_has_them(encoders, monkeypatch):
    busy, stop, cross_encoder = Event(), Event(), encoders.cross_encoder()
    stop.set()
    with ThreadPoolExecutor(1) as worker:
        monkeypatch.setattr(encoders, "workers", lambda: worker)
        worker.submit(busy.wait, 60)
        with stopped_by(stop), pytest.raises(Stopped):
            cross_encoder.score("Is it stopped?", ["It is stopped."])
        assert cross_encoder._pairs["Is it stopped?", "It is stopped."].cancelled()
        busy.set()
        assert cross_encoder.score("Is it stopped?", ["It is stopped."])[0] > 0


def test_the_int8_embedder_gives_the_published_similarities(encoders):
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = np.array(encoders.embeddings().embed_documents(texts))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert vectors[1:] @ vectors[0] == pytest.approx([0.666, 0.105], abs=0.03)


def test_the_int8_entailment_model_stays_close_to_its_full_weights(entailment):
    film = "I first thought that I liked the movie, but upon second thought it was actually "
    [logits] = entailment.logits([(f"{film}disappointing.", "The movie was good.")])
    assert logits == pytest.approx([-1.145, -0.155, 1.332], abs=0.7)


def test_the_entailment_model_reaches_across_a_long_premise(entailment):
    premise = "The vault is painted blue. " + "Nothing else of note happened that day. " * 22
    claims = ["The vault is blue.", "The vault is red."]
    assert np.argmax(entailment.logits([(premise, c) for c in claims]), axis=1).tolist() == [0, 2]


def test_a_download_reports_its_progress_and_draws_nothing(capsys):
    reports = []
    stand_in = _reporting_to(lambda *report: reports.append(report), "owner/model")
    with stand_in(total=5_000_000, initial=0, mininterval=0) as bar:
        bar.update(2_000_000)
    assert reports[-1] == ("Downloading model (MB)", 2, 5)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("text", ["", "word " * 5000, "\udc80 \0 🙂"], ids=["empty", "long", "odd"])
def test_any_text_can_be_scored(encoders, text):
    assert np.isfinite(encoders.cross_encoder().score(text, [text])).all()


def test_racing_searchers_never_score_a_pair_twice(encoders, library_of, monkeypatch):
    library = library_of(HANDBOOK, "hybrid")
    encoder, pairs = encoders.cross_encoder().encoder, []
    run = encoder.run
    monkeypatch.setattr(encoder, "run", lambda *pair: pairs.append(pair) or run(*pair))
    with ThreadPoolExecutor(4) as searchers:
        list(searchers.map(lambda _: library.search(["a race for the vault"], 5), range(4)))
    assert len(pairs) == len(set(pairs)) == library.index.store.count()


def test_hybrid_ranking_needs_no_shared_word_and_explains_itself(encoders, library_of):
    library = library_of(HANDBOOK, "hybrid")
    assert library.search(["When do customers get their bill?"], 1)[0].passage.path == "billing.txt"
    best = library.search(["rotate keys"], 1)[0]
    assert best.ranks == {"keywords": 1, "file": 1, "vectors": 1, "rerank": 1}


@pytest.mark.parametrize(
    ("query", "sure"),
    [("How long are backups kept?", True), ("How are backups encrypted?", False)],
)
def test_a_search_is_sure_only_of_a_plain_answer(encoders, library_of, query, sure):
    library = library_of(HANDBOOK, "hybrid")
    assert finding_for(library, read_question(query), query).is_clear is sure


def test_keyword_ranking_imports_no_model(docs):
    assert search_in_a_new_process(docs, "keyword") == "() security/keys.md:5-8\n(0, 8) []\n"


def test_without_a_network_keywords_serve_and_say_so(docs, tmp_path):
    with socket.socket() as silent:  # bound and not listening, so it refuses every connection
        silent.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{silent.getsockname()[1]}"
        output = search_in_a_new_process(
            docs, "hybrid", HF_ENDPOINT=endpoint, HF_HUB_CACHE=str(tmp_path), NO_PROXY="127.0.0.1"
        )
    assert "Ranking by keywords alone. Can't download" in output
    assert "security/keys.md:5-8" in output


def test_a_long_text_is_scored_by_its_best_part(encoders):
    """The English model stands in for the multilingual one, which is five times the download."""
    question = "How many people live in Berlin?"
    halves = ["Cats purr at night. " * 45, "Berlin has 3,520,031 inhabitants. " * 26]
    windowed = encoders.WindowedCrossEncoder(encoders.CROSS_ENCODER)
    text = "".join(halves)
    assert windowed._windows(question, text, 2) == halves
    first, second, short = encoders.cross_encoder().score(question, [*halves, "Cats purr."])
    assert windowed.score(question, [text, "Cats purr."]) == [second, short]
    assert second > first

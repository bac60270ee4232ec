"""Real processes that are killed, run out of space, or race each other."""

import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from citescout.stores.tantivy.store import Store
from tests.support.indexed import Indexed, passages

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")

INDEXER = [sys.executable, "-P", str(Path(__file__).with_name("indexer.py"))]


def page(chance):
    words = (f"w{chance.randrange(10**5)}" for _ in range(300))
    return "".join(f"{word}\n\n# " if n % 100 == 99 else f"{word} " for n, word in enumerate(words))


@pytest.mark.parametrize(
    ("number", "deaths"),
    [
        (signal.SIGKILL, 5),
        (signal.SIGINT, 5),
        pytest.param(signal.SIGKILL, 50, marks=pytest.mark.slow),
    ],
)
def test_indexing_killed_at_random_moments_loses_nothing(write_docs, number, deaths):
    chance = random.Random(4)
    names = [f"{n}.md" for n in range(24)]
    files = {name: page(chance) for name in names}
    docs = write_docs(files)
    after = {name: passages(name, files[name]) for name in files}
    directory = Indexed(docs, refresh=False).index.directory
    with subprocess.Popen([*INDEXER, "die", docs], stdin=PIPE, stdout=PIPE, text=True) as killer:

        def run(number, delay):
            print(int(number), delay, file=killer.stdin, flush=True)
            status, seconds = killer.stdout.readline().split()
            assert int(status) != 1
            return int(status), float(seconds)

        _, span = run(0, 0)
        while deaths:
            if chance.random() < 0.2:
                shutil.rmtree(directory)
            edits = {name: page(chance) for name in chance.sample(names, 12)}
            write_docs(edits)
            before, after = after, after | {name: passages(name, edits[name]) for name in edits}
            (docs / (gone := chance.choice(list(after)))).unlink()
            del after[gone]

            status, _ = run(number, chance.uniform(0, span))
            deaths -= status != 0
            span *= 1.05 if status else 0.8  # so that the moments cover all of a run, and no more

            survivor = Indexed(docs, refresh=False)
            report = survivor.index.report()
            held = survivor.stored() if report.files else {}
            assert report.notices == ()
            assert all(held[name] in (before.get(name), after.get(name)) for name in held)
            assert survivor.index.refresh().notices == ()
            assert survivor.stored(names) == {name: after.get(name, []) for name in names}


def test_a_merge_that_a_killed_writer_left_undone_loses_no_deletion(tmp_path):
    subprocess.run([*INDEXER, "abandon", tmp_path], check=True)
    store = Store(tmp_path)
    with store.writing() as batch:
        batch.remove("6.md")  # from the segment in which the last commit deleted a manifest
        batch.commit(b"")
    assert store.passages_of("6.md") == []


@pytest.mark.parametrize("size", [0, 3000, 50_000])
def test_a_full_disk_leaves_the_index_usable_and_the_next_run_finishes(docs, write_docs, size):
    directory = Indexed(docs).index.directory
    before = set(directory.rglob("*"))
    chance = random.Random(4)
    write_docs({f"{n}.md": page(chance) for n in range(100)})
    done = subprocess.run([*INDEXER, "fill", docs, str(size)], capture_output=True, text=True)
    assert 'not yet searched: 100.",) 1' in done.stdout, done.stderr
    assert done.stderr.startswith("Can't write the index")
    assert set(directory.rglob("*")) == before
    report = Indexed(docs).report
    assert (report.added, report.files, report.notices) == (100, 103, ())


@pytest.mark.slow
def test_processes_and_threads_ask_and_index_at_once(docs, tmp_path):
    askers = [subprocess.Popen([*INDEXER, "ask", docs], stderr=PIPE, text=True) for _ in range(3)]
    assert [asker.communicate()[1] for asker in askers] == ["", "", ""]
    assert Indexed(docs).stored() == Indexed(docs, index_dir=tmp_path / "fresh").stored()

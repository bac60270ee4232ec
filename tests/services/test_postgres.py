import psycopg
import pytest

from citescout import Scout
from citescout.core.errors import ServiceError
from citescout.threads.sqlite import open_threads, threads_file
from citescout.threads.traces import read_trace
from tests.support.checks import QUESTION, SONNET
from tests.support.script import by_role

pytestmark = pytest.mark.services


def test_a_crash_mid_answer_is_an_error_and_the_thread_goes_on(
    postgres, threads_url, docs, provider, run
):
    scout = Scout(docs, SONNET, mode="rag", threads_url=threads_url)
    scout.ask(QUESTION, thread="t")
    provider.script = by_role(writer=[lambda request: postgres.stop()])
    try:
        with pytest.raises(ServiceError, match="Can't use the threads in postgresql://127"):
            scout.ask("Doomed?", thread="t")
    finally:
        postgres.stop()
        postgres.start()
    assert scout.ask(QUESTION, thread="t").status == "answered"
    assert run("trace", "t", "--threads-url", threads_url).out.count("security/keys.md") == 2
    assert not threads_file().exists()


def test_a_save_that_is_refused_still_shows_the_answer(threads_url, docs):
    scout = Scout(docs, "none", threads_url=threads_url)
    scout.ask(QUESTION, thread="t")
    with psycopg.connect(threads_url, autocommit=True) as session:
        session.execute("ALTER TABLE citescout.history ADD CHECK (false) NOT VALID")
        answer = scout.ask(QUESTION, thread="t")
    assert answer.citations
    assert "not saved in its thread" in answer.warnings[-1]
    assert len(read_trace(open_threads(scout._backend.settings.threads_url), "t").questions) == 1


def test_a_wrong_password_is_named_but_not_shown(postgres, run):
    error = run("trace", "--threads-url", postgres.url(password="hunter2"), expect=1).err
    assert "password authentication failed" in error
    assert "hunter2" not in error


def test_the_password_can_come_from_the_environment(postgres, threads_url, run, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    bare = threads_url.replace(":s3cret%2Fword", "")
    assert "No threads yet" in run("trace", "--threads-url", bare).err


def test_other_programs_checkpoints_are_left_alone(threads_url, docs):
    with psycopg.connect(threads_url, autocommit=True) as session:
        session.execute("CREATE TABLE checkpoints (theirs text)")
        Scout(docs, "none", threads_url=threads_url).ask(QUESTION, thread="t")
        assert session.execute("SELECT count(*) FROM public.checkpoints").fetchone() == (0,)

from types import SimpleNamespace

import pytest

from citescout import Claim, Passage, Scout, UsageError
from citescout.answers.claims import names
from citescout.answers.claims.sentences import sentences
from citescout.answers.claims.verdicts import Judge
from citescout.answers.footnotes import cite_written
from citescout.core.errors import EncoderError
from citescout.text import figures

SYNC = """\
Sync keeps 14 versions of a file. It does not follow symbolic links.

Pass `--merge always` or `--merge never` to settle conflicts.
Run `sync push` to upload, and `sync pull` to download."""


@pytest.fixture
def judged(docs):
    def judged(text, passages=SYNC, **settings):
        claims = Scout(docs, **settings).check(text, passages)
        return [(claim.verdict, claim.reason) for claim in claims]

    return judged


def lacking(claim, source):
    given = figures.given(source)
    return [f.written for f in figures.claimed(claim) if not any(map(f.agrees_with, given))]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("1000 files", "1,000 files"),
        ("1,000 files", "1 000 files"),
        ("5 tries", "five tries"),
        ("twenty-five tries", "25 tries"),
        ("1.5 million rows", "1,500,000 rows"),
        ("10k rows", "10,000 rows"),
        ("5 minutes", "5 min"),
        ("24 hours", "a day"),
        ("3 months", "90 days"),
        ("1 GB", "1024 MB"),
        ("50 percent", "50%"),
        ("at 2:00", "at 02:00"),
        ("Python 3.12", "Python 3.12.4"),
        ("version 2.1", "v2.1.0"),
        ("the 3rd try", "the third try"),
        ("one of them, on x86", "some"),
        ("£7.3 million", "£7,312,000.00"),
        ("€2.5bn", "2,500 million euros"),
        ("$19.10", "$19.1"),
        ("roughly 62%", "61.6%"),
        ("about 1,400 seats", "1,372 seats"),
        ("at 21:15", "at 9:15 p.m."),
        ("on 9 March 2021", "on 2021-03-09"),
        ("on March 9th", "on 9 Mar 2021"),
        ("half a second, or 0.5 s", "Timeout (ms): 500"),
    ],
)
def test_a_figure_may_be_rewritten(claim, source):
    assert lacking(claim, source) == []


@pytest.mark.parametrize(
    ("claim", "source", "absent"),
    [
        ("40 versions", "14 versions or 400", "40"),
        ("1,000 files", "1 file", "1,000"),
        ("35 hours", "35 days", "35 hours"),
        ("50 MB", "50 GB", "50 MB"),
        ("Python 3.1", "Python 3.10", "3.1"),
        ("version 1.2.4", "version 1.2.3", "1.2.4"),
        ("six tries", "five tries", "six"),
        ("40 Gb", "40 GB", "40 Gb"),
        ("£7.3 billion", "£7.3 million", "7.3 billion"),
        ("about 70%", "61.6%", "70%"),
        ("1,400 seats", "1,372 seats", "1,400"),
        ("at 9:15 am", "at 21:15", "9:15 am"),
        ("on 3 September 2021", "on 2021-03-09", "3 September 2021"),
    ],
)
def test_a_changed_figure_is_found(claim, source, absent):
    assert lacking(claim, source) == [absent]


@pytest.mark.parametrize(
    ("claim", "fixed"),
    [
        ("Pass `--merge ask`.", ["ask"]),
        ("Pass --merge-all, or set SYNC_HOME.", ["--merge-all", "SYNC_HOME"]),
        ("Run `sync erase`.", ["erase"]),
        ("Set `max-versions`.", ["max-versions"]),
        ("Run `sync push notes.txt --merge=never`.", []),
        ("Run `sync pull <your-folder>` on `notes.txt`.", []),
        ("```sh\n# or --fast\nsync push photos --force\n```", ["--force"]),
        ("```toml\nkeep_all = true\n```", ["keep_all"]),
    ],
)
def test_invented_names_are_found_and_arguments_are_let_be(claim, fixed):
    [sentence] = sentences(claim, [])
    absent = names.lacking(sentence.claim, SYNC, is_code=sentence.is_code)
    assert [name.text for name in absent if name.is_fixed] == fixed


@pytest.mark.parametrize(
    ("text", "verdict", "reason"),
    [
        ("Sync keeps 14 versions of a file.", "supported", "the source says so word for word"),
        ("Sync keeps 40 versions.", "contradicted", "the source says 14, not 40"),
        ("Pass `--force` to settle it.", "unsupported", "the source doesn't mention `--force`"),
        ("```\nsync push --all\n```", "unsupported", "the source doesn't mention `--all`"),
        ("```\nsync push\n```", "supported", "the source says so word for word"),
        ("It follows symbolic links.", "unclear", "it takes the entailment model to judge this"),
        ("Die Dateien werden nicht gelöscht.", "unclear", "only English can be judged"),
        ("同步不会跟随符号链接。", "unclear", "only English can be judged"),
    ],
)
def test_the_exact_signal_stands_alone(judged, text, verdict, reason):
    assert judged(text) == [(verdict, reason)]


def test_names_are_found_as_a_manual_writes_them(judged):
    code = '```c\nprintf("done\\n\\tnext");\n```'
    assert judged(code, code) == [("supported", "the source says so word for word")]
    assert names.lacking("Give `--log-json`.", "Give `--log-{text,json}`.") == []


def test_a_source_in_another_language_flags_nothing(judged):
    source = "Die Sicherung wird nach der Nacht gelöscht."
    assert judged("Backups are deleted.", source) == [("unclear", "only English can be judged")]


@pytest.mark.usefixtures("entailment")
@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Fourteen versions of each file are retained.", "supported"),
        ("Symlinks are not followed.", "supported"),
        ("| Setting | Default |\n|--|--|\n| Versions kept | 14 |", "supported"),
        ("Sync follows symbolic links.", "contradicted"),
        ("Uploads are encrypted with a key that the vendor rotates.", "unsupported"),
    ],
)
def test_the_model_judges_meaning(judged, text, verdict):
    assert [found for found, _ in judged(text, entailment=True)] == [verdict]


def test_a_second_check_costs_no_pair(judged, entailment, monkeypatch):
    run, pairs = entailment.encoder.run, []
    monkeypatch.setattr(entailment.encoder, "run", lambda *p: pairs.append(p) or run(*p))
    for _ in range(2):
        judged("Old copies are kept. Conflicts can be settled.", entailment=True)
    assert len(pairs) == len(set(pairs)) >= 2


def test_a_model_that_cannot_be_had_is_tried_once_and_gives_no_verdicts(judged, monkeypatch):
    tries = []

    def fail(progress):
        tries.append(progress)
        raise EncoderError("Can't download it.")

    monkeypatch.setattr("citescout.ranking.encoders.local.entailment", fail)
    with pytest.raises(EncoderError, match=r"not judged\. Can't download it\..*--no-entailment"):
        judged("It follows links. It skips links.", entailment=True)
    assert judged("Sync keeps 40 versions.", entailment=True)[0][0] == "contradicted"
    assert len(tries) == 1


def test_without_passages_the_docs_are_searched(docs):
    claims = Scout(docs).check("Backups are kept for 53 days.\n\nPayment is due in 30 days.")
    assert [(c.verdict, c.line, c.citations[0].reference) for c in claims] == [
        ("contradicted", 1, "[1] operations/backups.md:9-9"),
        ("supported", 3, "[1] billing.txt:2-2"),
    ]
    assert [Claim.from_dict(claim.to_dict()) for claim in claims] == claims


def test_a_name_documented_elsewhere_is_no_invention(write_docs):
    pages = {f"{n}.md": f"Upload photos and videos quickly, way {n}." for n in range(6)}
    docs = write_docs(pages | {"flags.md": "`--all` takes everything, with no exception at all."})
    [claim] = Scout(docs).check("Upload photos and videos quickly, that way, with `--all`.")
    assert not claim.is_flagged


def test_pasted_or_piped_text_is_judged_as_clean_text_is(judged):
    clean = "Sync keeps 14 versions. It does not follow symbolic links."
    pasted = f"\ufeff\x1b[32m{clean}\x1b[0m \r\n".replace(" ", "\xa0")
    assert judged(pasted) == judged(clean)
    assert [verdict for verdict, _ in judged(pasted)] == ["supported", "supported"]


def test_the_model_without_anli_is_read_in_its_own_order_of_labels(docs, encoders, monkeypatch):
    def logits(pairs):
        return [[6.0, -6.0, 0.0] if "never" in claim else [-6.0, 6.0, 0.0] for _, claim in pairs]

    chosen = SimpleNamespace(logits=logits)
    monkeypatch.setattr(encoders, "entailment", None)  # which such a user may not even download
    monkeypatch.setattr(encoders, "entailment_without_anli", lambda progress: chosen)
    scout = Scout(docs, entailment=True, entailment_model="minilm")
    claims = scout.check("Old backups get deleted. Backups are never deleted.")
    assert [claim.verdict == "supported" for claim in claims] == [True, False]


def test_bad_arguments_are_named(judged):
    assert judged("Sync is fast.", []) == [("unsupported", "no source was found for it")]
    with pytest.raises(UsageError, match="or a Document, not a list of str and dict"):
        judged("Sync is fast.", ["one", {"text": "two"}])
    with pytest.raises(UsageError, match="must be a string, not bytes"):
        judged(b"Sync is fast.")


def cite(answer, *texts, judge=None):
    sources = [Passage(f"{n}.md", 1, 1 + t.count("\n"), "", t) for n, t in enumerate(texts, 1)]
    return cite_written(answer, sources, [], lambda passage: True, judge)


def test_only_what_is_unsupported_or_contradicted_is_flagged():
    cited = cite("Sync keeps 40 versions [1]. Links are skipped [1].", SYNC)
    assert cited.text == "Sync keeps 40 versions [1][contradicted]. Links are skipped [1]."
    assert [claim.verdict for claim in cited.claims] == ["contradicted", "unclear"]
    assert cited.flagged == cited.claims[:1]
    assert cited.claims[0].citations == cited.citations


def test_a_figure_elsewhere_does_not_excuse_a_wrong_one():
    assert cite("Sync keeps 40 versions [1].", SYNC, "Sync needs 40 MB.").flagged


def test_the_askers_own_words_are_no_invention():
    answer = "Run `sync push` to upload `holiday_photos` [1]."
    assert cite(answer, SYNC).flagged
    assert not cite(answer, SYNC, judge=Judge(question="Upload holiday_photos?")).flagged


def test_a_long_section_is_quoted_only_where_it_supports_each_claim():
    section = "\n".join(["Keys last a day.", *["Nothing of note is here."] * 90, "Logs are kept."])
    cited = cite("Keys last a day [1]. Logs are kept [1].", section)
    assert cited.text == "Keys last a day [1]. Logs are kept [2]."
    assert [(c.first_line, c.quote) for c in cited.citations] == [
        (1, "Keys last a day."),
        (92, "Logs are kept."),
    ]

import json
from pathlib import Path

import pytest

from citescout.text.languages import language_of, languages_of
from citescout.text.words import key_words

GERMAN = "Die Sicherungen werden nach dreißig Tagen gelöscht."
ENGLISH = "The backups are deleted after thirty days."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Wie lange werden Sicherungen aufbewahrt?", "german"),
        ("Was ist Kubernetes?", "german"),
        ("Comment configurer le Wi-Fi ?", "french"),
        ("Comment empe\u0302cher la mise a\u0300 jour d'un paquet ?", "french"),
        ("¿Cuánto cuesta el plan?", "spanish"),
        ("Kiedy dane testowe są usuwane?", "polish"),
        ("Yedekler kaç gün saklanır?", "turkish"),
        ("Bản sao lưu được giữ bao lâu?", "vietnamese"),
        ("Каков срок хранения?", "russian"),
        ("Πόσο κρατούν τα αντίγραφα;", "greek"),
        ("बैकअप कितने दिन रखे जाते हैं?", "hindi"),
        ("如何配置 max_retry_count？", "other"),
    ],
)
def test_a_question_shows_its_language(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    "text",
    [
        *("", "?", "404", "die", "jest config?", "kde support?", "ist timezone?", "ein number?"),
        *("price per seat non profit?", "de facto standard", "los angeles las vegas?"),
        *("van der Waals radius?", "Jean de la Fontaine", "naïve café résumé?", "erdős number?"),
        *(
            "são paulo region?",
            "MIT or DES?",
            "os.com est",
            "α β π",
            "5 µs latency?",
            "--mit --der",
        ),
        'what does "Datei ist nicht vorhanden" mean',
        "`wie ist das` error",
        "What does 备份 mean?",
        "Who wrote Das Lied von der Erde?",
    ],
)
def test_odd_english_is_still_english(text):
    assert language_of(text) == "english"


def test_no_shipped_question_is_taken_for_foreign():
    rows = (Path(__file__).parents[2] / "evalsets/quillfeed/questions.jsonl").read_text("utf-8")
    assert {language_of(json.loads(row)["question"]) for row in rows.splitlines()} == {"english"}


@pytest.mark.parametrize(
    ("german", "expected"),
    [(0, ("english",)), (1, ("english",)), (4, ("english", "german")), (8, ("german",))],
)
def test_a_few_translated_pages_leave_the_docs_english(german, expected):
    assert languages_of([GERMAN] * german + [ENGLISH] * (20 - german)) == expected


def test_function_words_are_those_of_the_question():
    assert key_words("Wofür ist die Frist?") == ["frist"]
    assert key_words("Why did the worker die?") == ["worker", "die"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        (GERMAN, "Sicherung"),
        ("Les clés sont renouvelées dans une heure.", "renouveler"),
        ("Las copias que guardamos están cifradas.", "cifrar"),
        ("La configuración que usamos está aquí.", "configurar"),
        ("Bu yedekler için bir dosya kullanılır.", "yedeklerin"),
        ("Kopie zapasowe nie są usuwane.", "zapasowych"),
        ("تحفظ الملفات في الخادم.", "خادم"),
        ("Резервные копии хранятся тридцать дней.", "резервных"),
        ("Τα αντίγραφα διατηρούνται τριάντα ημέρες.", "αντιγράφων"),
    ],
)
def test_other_forms_of_a_word_are_found(library_of, text, query):
    library = library_of({"a.md": text, "b.md": "Nothing else."})
    assert [hit.passage.path for hit in library.search([query], 5)] == ["a.md"]


def test_the_language_follows_the_docs_as_they_change(library_of, write_docs):
    library = library_of({"a.md": ENGLISH})
    assert library.index.store.languages() == ("english",)
    write_docs({"a.md": GERMAN})
    library.refresh()
    assert library.index.store.languages() == ("german",)

"""Transcripts, read into sentences with their speakers and times."""

from itertools import pairwise

import pytest

from tests.support.blocks import blocks
from tests.support.indexed import passages


def vtt(*cues):
    timed = (
        f"cue-{n}\n{n:02}:00.000 --> {n:02}:04.000 line:0\n{cue}\n\n" for n, cue in enumerate(cues)
    )
    return "WEBVTT\n\nNOTE not said\n\n" + "".join(timed)


def srt(*cues, gap="\n"):
    timed = (
        f"{n}\n00:{n:02}:00,000 --> 00:{n:02}:04,000\n{cue}\n{gap}" for n, cue in enumerate(cues)
    )
    return "".join(timed)


def said(name, text):
    return [(b.place, b.labels[0].text if b.labels else "", b.text) for b in blocks(name, text)]


NAMED = "Host: We open on\n<i>the 3rd</i>", "of May.", "Guest: Q&amp;A too?", "Host: Yes: at 5."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.vtt",
            vtt(
                "<v Host>We open on\nthe 3rd</v>",
                "of May.",
                "<v.b Guest>Q&amp;A too?",
                "<v Host>Yes: at 5.",
            ),
        ),
        ("a.vtt", vtt(*NAMED)),
        ("a.srt", srt(*NAMED)),
        ("a.srt", srt(*NAMED, gap="")),
        ("a.srt", srt(*NAMED, gap=" \n\n")),
    ],
)
def test_a_sentence_is_whole_and_has_its_speaker_and_time(name, text):
    assert said(name, text) == [
        ("00:00:00", "Host", "We open on the 3rd of May."),
        ("00:02:00", "Guest", "Q&A too?"),
        ("00:03:00", "Host", "Yes: at 5."),
    ]


@pytest.mark.parametrize("cues", [("<v Host>Ready?", "No."), ("HOST: Ready?", "- No.")])
def test_what_nobody_is_named_for_is_not_given_to_the_last_speaker(cues):
    assert said("a.vtt", vtt(*cues))[1] == ("00:01:00", "", "No.")


def test_captions_that_roll_say_each_line_once():
    text = vtt(" \nwe<00:00:01.000><c> open</c>", "we open\n ", "we open\nin<c> May</c>")
    assert said("a.vtt", text) == [("00:00:00", "", "we open in May")]


def test_a_long_speech_is_cut_between_sentences_even_within_a_cue():
    text = vtt("It is", *(f"item {n} that comes next. It is" for n in range(58)), "over.")
    found = blocks("a.vtt", text)
    assert len(found) > 5
    assert all(block.text.startswith("It is") and block.text.endswith(".") for block in found)
    assert all(a.span.end <= b.span.start for a, b in pairwise(found))
    assert {passage.place for passage in passages("a.vtt", text)} <= {b.place for b in found}


def test_a_file_without_cues_is_plain_text():
    assert [passage.text for passage in passages("a.srt", "Only notes.")] == ["Only notes."]

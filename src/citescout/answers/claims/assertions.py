"""Tells what asserts something about the documents from what only frames an answer."""

import re

from citescout.documents.readable import plain
from citescout.text.words import key_words

_SOURCES = (
    r"(?:(?:the|these|those|this|your|my) )?"
    r"(?:(?:provided|given|available|retrieved|supplied|cited|above) )?"
    r"(?:passages?|excerpts?|sources?|documents?|documentation|docs|context|text|evidence"
    r"|information|search results)(?: \d+(?:(?:,| and| &|, and) \d+)*)?"
    r"(?: (?:provided|given|above|here|shown|that I (?:found|have)|I (?:found|have)))?"
)
_MARKER = r"(?:>\s*)*(?:(?:[-+*•]|\d+[.)]|step \d+[:.])\s+)?"
_OPENER = re.compile(
    rf"""{_MARKER}(?:
        (?:according[ ]to|based[ ]on|as[ ](?:\w+[ ])?in|per|from|in)[ ](?-x:{_SOURCES}),[ ]
      | (?-x:{_SOURCES})[ ](?:also[ ])?(?:say|state|mention|note|explain|suggest)s?[ ]that[ ]
      | (?:yes|no|also|additionally|however|furthermore|moreover|therefore|thus|so|finally|overall
          |first|second|next|then|lastly|similarly|for[ ](?:example|instance)
          |in[ ](?:short|summary|addition|conclusion))[,][ ]
      | (?:please[ ])?note(?:[ ]that|:)[ ]
    )*""",
    re.IGNORECASE | re.VERBOSE,
)
_ASIDE = re.compile(rf" ?\((?:see |from |as \w+ in )?{_SOURCES}\)", re.IGNORECASE)
_REDACTED = re.compile(r"\[REDACTED_[A-Z_]+\]")
"""What LangChain's PII middleware leaves in place of a value. No source would have it."""
_SAY = (
    r"(?:say|state|mention|specify|cover|address|describe|explain|give|provide|include|contain"
    r"|list|show|discuss|indicate|answer|detail|document|define|clarify|tell|offer|go into)"
)
_SAID = r"(?:stated|mentioned|specified|covered|addressed|described|explained|documented|discussed)"
_NOT = r"(?:n['’]t| not| never)(?: \w+ly)?"
_ABOUT_THE_SOURCES = re.compile(
    rf"(?:^|\b(?:the|these|provided) ){_SOURCES} (?:(?:do|does|did){_NOT} {_SAY}\b"
    rf"|{_SAY}s? (?:no|nothing)\b|(?:is|are) (?:silent|unclear)\b|makes? no mention)"
    rf"|^they (?:do|did){_NOT} (?:say|state|mention|specify|cover|answer)\b"
    rf"|^(?:none of|neither of|nothing in) {_SOURCES}|^no (?:passage|excerpt)\b"
    rf"|{_NOT} (?:{_SAID}|given|provided|found|listed|clear) (?:in|by|from) (?=th){_SOURCES}\W*$"
    rf"|(?:is|are){_NOT} {_SAID}(?: here)?\W*$"
    r"|^(?:there(?: is|['’]s) )?no (?:\w+ )?(?:information|mention|details) (?:on|about|of|is|in)\b"
    r"|^I(?:['’]m| am| was)? (?:could|can|did|do|not|unable|sorry|checked|searched|looked|hope"
    r"|have no|found no)|^unable to answer",
    re.IGNORECASE,
)
_ADVICE = re.compile(
    r"^(?:(?:for|if) [^,]+, )?(?:please |you (?:may|might|could|can|should|would|will)"
    r"(?: want to| need to| wish to| have to)? |I (?:recommend|suggest) )?"
    r"(?:see|consult(?:ing)?|refer to|check(?:ing)?|contact(?:ing)?|ask|read|look (?:at|in))\b"
    r"[^,;]*\b(?:documentation|docs|manual|guide|reference|website|support|administrator"
    r"|maintainers|vendor|(?:more|further|full) (?:details|information)|for details)\b"
    r"|^see (?:the )?(?:\w+ )?(?:passages?|sources?|excerpts?|above|below)\W*$"
    r"|^(?:please )?(?:let (?:me|us) know|feel free|hope th|thanks\b|thank you|sorry\b)"
    r"|^(?:yes|no)(?: to| on| for) (?:all|both|each)(?: \w+)?\W*$"
    r"|^(?:that|this)(?:['’]s| is)(?:n['’]t| not)?(?: quite)? (?:true|correct|right)\W*$"
    r"|^(?:hi|hello|dear|(?:best|kind) regards)\b[^.]{0,30}$"
    r"|^here(?:['’]s| is| are) (?:how|what|the|an?|some)\b[^:]*$",
    re.IGNORECASE,
)
_EXACT = re.compile(r"\d|`|--\w")
_TITLE = re.compile(rf"#{{1,6}} .*|{_MARKER}(\*\*|__)[^*_.]+\1|.*\n\s*(?:=+|-+)", re.DOTALL)
_LABEL = re.compile(
    rf"\s*{_MARKER}(?:(\*\*|__)(?:(?!\1).){{1,80}}(?:[:.]\1|\1(?::| [-–—]))"
    r"|(?:(?:[\w'’-]+|`[^`]+`) ){0,3}(?:[\w'’-]+|`[^`]+`):)\s+"
)


def is_claim(sentence: str, *, is_item: bool = False) -> bool:
    """Headings, lead-ins, questions, advice to look elsewhere and a bare "Yes." are not."""
    text = asserted(sentence)
    if _TITLE.fullmatch(sentence.strip()) or text.rstrip("*_ ").endswith((":", "?", "：", "？")):
        return False
    if _ABOUT_THE_SOURCES.search(text) or (_ADVICE.match(text) and not _EXACT.search(sentence)):
        return False
    return len(key_words(text)) >= (1 if is_item or _EXACT.search(sentence) else 2)


def without_label(sentence: str) -> str:
    """What follows a label such as "**Wheel only:**", which names a topic or a goal."""
    label = _LABEL.match(sentence)
    return sentence[label.end() :] if label else sentence


def asserted(sentence: str) -> str:
    """What a sentence says, without its markup, its bullet or "According to the passages,"."""
    text = _ASIDE.sub("", plain(_REDACTED.sub("it", sentence)))
    # "The docs don't give a limit, but the default is 5" claims only what its other half says.
    clauses = re.split(r",? (?:but|though|although) |; ", text, maxsplit=1)
    own = [clause for clause in clauses if not _ABOUT_THE_SOURCES.search(clause)]
    text = own[0] if len(own) == 1 else text
    opener = _OPENER.match(text)
    assert opener is not None  # the pattern can match nothing
    return text[opener.end() :]

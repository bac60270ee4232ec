import pytest

from citescout import Scout
from citescout.planning.intents import HELP
from tests.support.script import Reply, by_role

PLAN = {"plan.md": "## Venue\n\nThe party is at the old mill.\n", "b.md": "Summarise every plan."}


@pytest.mark.parametrize("mode", ["fanout", "rag"])
def test_a_greeting_and_a_listing_take_no_search_and_no_model(write_docs, model, mode):
    scout = Scout(write_docs(PLAN), model, ranking="keyword")
    hello, listing = (scout.ask(said, mode=mode) for said in ("Hi!", "Which documents are there?"))
    assert (hello.text, hello.queries, hello.usage.total_tokens) == (HELP, [], 0)
    assert ("`plan.md`" in listing.text, listing.usage.total_tokens) == (True, 0)


@pytest.mark.parametrize("mode", ["fanout", "rag"])
@pytest.mark.parametrize("has_model", [True, False])
def test_a_named_file_is_all_the_evidence(write_docs, model, mode, has_model):
    model.script = by_role(writer=Reply("The party is at the old mill [1]."))
    scout = Scout(write_docs(PLAN), model if has_model else "none", ranking="keyword")
    answer = scout.ask("Summarise plan.md", mode=mode)
    assert {passage.path for passage in answer.evidence} == {"plan.md"}
    assert ("old mill" in answer.text, answer.extractive) == (True, not has_model)

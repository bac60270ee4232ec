from citescout.config.loading import load_settings
from citescout.evaluation.model_calls import ModelCaller
from citescout.graphs.factory import create_dependencies
from citescout.library import open_library
from tests.support.script import Reply


def test_a_call_that_fails_ends_in_its_reason_and_is_counted(docs, model):
    settings = load_settings(docs=docs, model=model)
    caller = ModelCaller(create_dependencies(open_library(settings), settings), "judge", "Grade.")
    model.script = lambda request: Reply("No.", stop="refusal")
    reply = caller.ask("Is it right?")
    assert (reply.text, reply.error.split()[-1]) == ("", "refused")
    assert reply.usage.total_tokens == model.billed() > 0

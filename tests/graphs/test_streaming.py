import pytest

from citescout import Activity
from citescout.graphs.streaming import Translator


@pytest.mark.parametrize("theirs", ["text", 7, None, {"done": 1}, {"event": "activity", "x": 1}])
def test_anyone_elses_custom_event_is_passed_over(theirs):
    translator = Translator()
    ours = {"event": "activity", "node": "rag", "action": "search", "detail": "keys"}
    events = [event for data in (theirs, ours) for event in translator.events(((), "custom", data))]
    assert events == [Activity("rag", "search", "keys")]

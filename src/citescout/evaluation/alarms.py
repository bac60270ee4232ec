"""Notices when an arm's score is not a measure of the arm."""

from citescout.evaluation.run import ArmRun

TOLERATED = 0.2
"""The share of answers that may be fallbacks, which are part of the product, before they count."""

_UNDER_TEST = {
    "fanout": ("task",),
    "direct": ("search_docs", "grep_docs"),
    "files": ("grep", "glob", "ls", "read_file"),
}


def alarms_of(run: ArmRun) -> list[str]:
    """A requirement that involves an arm with any of these fails."""
    name, records = run.arm.name, list(run.records.values())
    alarms = [f"{name} did not get the ranking it names. {text}" for text in sorted(run.handicaps)]
    tools = _UNDER_TEST.get(run.arm.strategy, ()) if run.conditions["model"] != "none" else ()
    if records and tools and not any(tool in record.tools for record in records for tool in tools):
        alarms.append(
            f"In {name} the model never called {' or '.join(tools)}, so the score is that of what "
            "code did in its place. Check that the model can call tools."
        )
    if errors := [record.error for record in records if record.error]:
        alarms.append(
            f"Errors, not answers, made the score of {name} on {len(errors)} of {len(records)} "
            f"questions ({errors[0].rstrip('.')}). Run the same command again to retry them."
        )
    fallbacks = sum(record.fell_back and not record.error for record in records)
    if fallbacks > TOLERATED * len(records):
        alarms.append(
            f"In {name} quotations stood in for the model's answer on {fallbacks} of "
            f"{len(records)} questions. The report gives the reason for each."
        )
    return alarms

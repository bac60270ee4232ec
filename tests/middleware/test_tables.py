"""Questions about a whole table, with a scripted model and with none."""

import asyncio
import json
import random

import pytest

from citescout import Answer, Scout, TableUse
from citescout.answers.briefing import briefing
from citescout.cli.main import main
from tests.support.checks import assert_true_citations
from tests.support.script import Reply, by_role, tasks

PICK = random.Random(11)
LOANS = [
    (f"L-{700 + n}", PICK.choice(["Bergen", "Malmo", "Tartu"]), state, PICK.randint(100, 9000))
    for n, state in enumerate(["overdue" if n % 13 == 0 else "repaid" for n in range(150)])
]
TARTU = [loan for loan in LOANS if loan[1] == "Tartu"]
TOTAL = sum(loan[3] for loan in TARTU)
QUESTION = "What is the total amount of the loans in Tartu?"
SUM = "SELECT SUM(amount) FROM loans WHERE branch = 'Tartu'"
BY_BRANCH = "SELECT branch, COUNT(*) FROM loans GROUP BY 1 ORDER BY 2 DESC"
FIRST, SECOND, THIRD = sorted(
    ((sum(loan[1] == name for loan in LOANS), name) for name in ("Bergen", "Malmo", "Tartu")),
    reverse=True,
)
LONG_NAMES = BY_BRANCH.replace("branch", f"replace(branch, '{FIRST[1]}', branch || ' Old Town')")


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "bank").mkdir()
    lines = [",".join(map(str, row)) for row in [("Loan", "Branch", "State", "Amount"), *LOANS]]
    (folder / "loans.csv").write_text("\n".join(lines) + "\n")
    (folder / "hours.md").write_text("# Hours\n\nThe counter opens at nine on weekdays.\n")
    return folder


def queries(sql):
    return Reply(calls=[("query_table", {"sql": sql})])


def says(text):
    def reply(request):
        numbers = [n for n, shown in request.passages.items() if shown.startswith("SELECT")]
        return Reply(f"{text} [{numbers[-1]}].")

    return reply


@pytest.mark.parametrize(("mode", "role"), [("fanout", "coordinator"), ("direct", "direct")])
def test_a_total_is_computed_and_cited_with_its_query(folder, model, mode, role):
    steps = [None, queries("SELECT SUM(sum) FROM loans"), queries(SUM), says(f"It is {TOTAL:,}")]
    model.script = by_role(**{role: steps})
    answer = Scout(folder, model).ask(QUESTION, mode=mode)

    first, second, third, _ = model.requests(role)
    assert "query_table" in first.tools and first.tools == second.tools
    assert "of the table's 150 rows" in second.results[-1]
    assert "Table loans (loans.csv; 150 rows): loan text" in second.results[-1]
    assert "no such column: sum" in third.results[-1]
    assert (answer.status, answer.text) == ("answered", f"It is {TOTAL:,} [1].")
    assert [claim.verdict for claim in answer.claims] == ["supported"]
    line = f"[1] loans.csv:1-151 (computed from {len(TARTU)} of 150 rows): {SUM}"
    assert line in briefing(answer)
    assert_true_citations(answer, folder)
    assert Answer.from_dict(json.loads(json.dumps(answer.to_dict()))) == answer


def test_the_async_form_computes_too(folder, model):
    model.script = by_role(coordinator=[None, queries(SUM), says(f"It is {TOTAL}")])
    use = asyncio.run(Scout(folder, model).aask(QUESTION)).citations[0].table
    assert use == TableUse(len(TARTU), 150, SUM, f"| SUM(amount) |\n| --- |\n| {TOTAL} |")


def test_the_terminal_shows_the_query_and_counts_the_rows_it_shows(folder, provider, capsys):
    provider.script = by_role(coordinator=[None, queries(SUM), says(f"It is {TOTAL}")])
    for command in ["ask", QUESTION], ["search", "L-742"], ["read", "loans.csv:2-4"]:
        assert main([*command, "--docs", str(folder)]) == 0
    shown = capsys.readouterr()
    assert f"(computed from {len(TARTU)} of 150 rows)\n    {SUM}" in shown.out
    assert "of the table's 150 rows" in shown.out and "3 of the table's 150 rows" in shown.err


def test_a_writer_without_tools_asks_in_words(folder, model):
    steps = [Reply("SQL: SELECT worth FROM loans"), Reply(f"SQL:\n```sql\n{SUM};\n```")]
    model.script = by_role(coordinator=Reply("Hm."), writer=[*steps, says(f"It is {TOTAL}")])
    answer = Scout(folder, model).ask(QUESTION)
    assert not any(request.tools for request in model.requests("writer"))
    assert "no such column: worth" in model.requests("writer")[1].parts[-1]
    assert (answer.status, answer.citations[0].table.query) == ("answered", SUM)


@pytest.mark.parametrize(("mode", "role"), [("fanout", "coordinator"), ("direct", "direct")])
def test_a_table_that_turns_up_later_is_offered_in_words(folder, model, mode, role):
    (folder / "doors.md").write_text("# Doors\n\nThe doors open before the counter opens.\n")
    search = Reply(calls=[("search_docs", {"queries": ["Tartu loans"]})])
    steps = [tasks("Tartu loans") if mode == "fanout" else search, Reply(f"SQL: {SUM}")]
    model.script = by_role(**{role: steps}, writer=says(f"It is {TOTAL}"))
    answer = Scout(folder, model).ask("When does the counter open?", mode=mode)
    last = model.requests(role)[-1]
    assert "query_table" not in last.tools and "SQL:" in last.results[-1]
    assert answer.citations[0].table.query == SUM


def test_a_model_that_never_stops_querying_ends_in_quotations(folder, model):
    model.script = by_role(coordinator=Reply("Hm."), writer=Reply(f"SQL: {SUM}"))
    answer = Scout(folder, model).ask(QUESTION)
    assert (answer.status, answer.extractive) == ("partial", True)
    assert len(model.requests()) <= 9
    assert_true_citations(answer, folder)


def test_a_question_that_meets_no_table_pays_nothing(folder, model):
    (folder / "loans.csv").unlink()
    Scout(folder, model).ask("When does the counter open?")
    sent = "".join(part for request in model.requests() for part in request.parts)
    assert "nine" in sent and "SQL" not in sent


AVERAGE = "SELECT AVG(amount) FROM loans WHERE branch = 'Tartu'"
SHARE = "SELECT SUM(state = 'overdue') / COUNT(*) FROM loans"
MEAN = TOTAL / len(TARTU)


@pytest.mark.parametrize(
    ("sql", "claim", "verdict"),
    [
        (SUM, f"The {len(TARTU)} loans in Tartu total about {round(TOTAL, -3):,}", "supported"),
        (SUM, f"The loans in Tartu total {TOTAL + 1:,}", "contradicted"),
        (SUM, f"The loans in Tartu total {TARTU[0][3]}", "contradicted"),
        (SUM, f"The loans in Oslo total {TOTAL}", "unsupported"),
        (AVERAGE, f"The average amount is {MEAN:,.1f}", "supported"),
        (AVERAGE, f"The average amount is {MEAN + 0.2:,.1f}", "contradicted"),
        (SHARE, "Of the 150 loans, 8% are overdue", "supported"),
        ("SELECT COUNT(*) FROM loans WHERE state = 'overdue'", "150 are overdue", "contradicted"),
        (BY_BRANCH, "{1} has {0} loans".format(*FIRST), "supported"),
        (BY_BRANCH, f"{THIRD[1]} has {FIRST[0]} loans", "contradicted"),
        (LONG_NAMES, f"{FIRST[1]} has {FIRST[0]} loans and {THIRD[1]} {THIRD[0]}", "supported"),
        (BY_BRANCH, f"{FIRST[1]} has {THIRD[0]} loans and {THIRD[1]} {FIRST[0]}", "contradicted"),
    ],
)
def test_a_figure_is_judged_by_the_result(folder, model, sql, claim, verdict):
    model.script = by_role(coordinator=[None, queries(sql), says(claim)], writer=says(claim))
    answer = Scout(folder, model).ask(QUESTION)
    assert [each.verdict for each in answer.claims] == [verdict]
    assert answer.citations[0].table.query == sql


NET = "SELECT 4 - COUNT(*) AS profit FROM loans"
ENDS = "SELECT MAX(amount), MIN(amount) AS smallest FROM loans"
HIGH, LOW = (end(loan[3] for loan in LOANS) for end in (max, min))
LISTED = "SELECT 'Oak, Elm, Ash and Yew' AS signers, amount FROM loans LIMIT 1"


@pytest.mark.parametrize(
    ("sql", "claim", "verdict"),
    [
        (NET, "The profit is -146", "supported"),
        (NET, "It is a loss of 146", "supported"),
        (NET, "The profit is +146", "contradicted"),
        (NET, "The profit is 146", "unclear"),
        (SUM, f"The total is -{TOTAL}", "contradicted"),
        (SUM, f"The average amount in Tartu is {TOTAL}", "unclear"),
        (SUM, f"The total is {TOTAL}%", "unclear"),
        (BY_BRANCH, f"{FIRST[1]} has 150 loans", "unclear"),
        (BY_BRANCH, f"{FIRST[1]} has 3 loans", "unclear"),
        (BY_BRANCH, f"{FIRST[1]} has nine loans", "unclear"),
        (BY_BRANCH, "The 3 branches are Bergen, Malmo and Tartu", "supported"),
        (BY_BRANCH, f"{FIRST[1]} has the most loans, {FIRST[0]} of the 150", "supported"),
        (BY_BRANCH, f"{FIRST[1]} has the most loans and {THIRD[1]} the fewest", "supported"),
        (BY_BRANCH, f"{THIRD[1]} has the most loans", "unclear"),
        (BY_BRANCH, f"{FIRST[1]} has more loans than {THIRD[1]}", "supported"),
        (BY_BRANCH, f"{THIRD[1]} has more loans than {FIRST[1]}", "unclear"),
        (f"{BY_BRANCH} LIMIT 1", f"{FIRST[1]} has the most loans", "supported"),
        (f"{BY_BRANCH} LIMIT 1", f"{FIRST[1]} has the fewest loans", "unclear"),
        (f"{BY_BRANCH} LIMIT 2", f"{SECOND[1]} has the fewest loans", "unclear"),
        (ENDS, f"The highest amount is {HIGH} and the lowest {LOW}", "supported"),
        (ENDS, f"The highest amount is {LOW}", "contradicted"),
        (ENDS, f"The highest amount is {LOW} and the lowest {HIGH}", "unclear"),
        (LISTED, "The loan has 4 signers, 2 of them new", "unclear"),
        (LISTED, "The loan has 4 signers and an amount of 12,345", "contradicted"),
        (LISTED, "Four people signed: Oak, Elm, Ash and Yew", "unclear"),
        (SUM, "These are sums lent; the table does not list repayments", "unclear"),
    ],
)
def test_only_what_the_result_establishes_is_supported(folder, model, sql, claim, verdict):
    model.script = by_role(coordinator=[None, queries(sql), says(claim)], writer=says(claim))
    assert [each.verdict for each in Scout(folder, model).ask(QUESTION).claims] == [verdict]


def test_what_the_result_leaves_open_is_no_sure_answer(folder, model):
    claim = f"{THIRD[1]} has the most loans"
    model.script = by_role(coordinator=[None, queries(BY_BRANCH), says(claim)])
    answer = Scout(folder, model).ask("Which branch has the most loans?")
    warning = f'"{claim}." is not confirmed: the query doesn\'t show that this is the highest.'
    assert (answer.status, answer.warnings) == ("partial", [warning])


def test_a_caveat_leaves_a_computed_answer_sure(folder, model):
    text = f"It is {TOTAL:,}. The table does not give a currency"
    model.script = by_role(coordinator=[None, queries(SUM), says(text)])
    answer = Scout(folder, model).ask(QUESTION)
    assert [claim.verdict for claim in answer.claims] == ["supported", "unclear"]
    assert answer.status == "answered"


def test_a_cell_that_was_left_out_is_told_to_both_readers(folder, model):
    with (folder / "loans.csv").open("a") as file:
        file.write("L-999,Tartu,repaid,under review\n")
    claim = '1 amount is "under review" and was left out'
    model.script = by_role(coordinator=[None, queries(SUM), says(claim)])
    answer = Scout(folder, model).ask(QUESTION)
    assert (
        "amount_text text (the same as written, 'under review')" in model.requests()[-1].results[-2]
    )
    assert [each.verdict for each in answer.claims] == ["supported"]
    assert "left out 1 cell that can't be read as a number: 'under review'" in briefing(answer)


def test_a_result_is_not_cited_once_its_table_has_changed(folder, model):
    def after_an_edit(request):
        with (folder / "loans.csv").open("a") as file:
            file.write("L-999,Tartu,repaid,5\n")
        return says(f"It is {TOTAL}")(request)

    model.script = by_role(coordinator=[None, queries(SUM), after_an_edit], writer=Reply("No."))
    answer = Scout(folder, model).ask(QUESTION)
    assert answer.status != "answered"
    assert not any(citation.table and citation.table.query for citation in answer.citations)


@pytest.mark.parametrize("limit", ["scope", "paths"])
def test_a_table_that_the_question_may_not_see_cannot_be_queried(folder, model, limit):
    (folder / "pay.csv").write_text("Name,Salary\nAda,91000\nBo,87000\n")
    read = Reply(calls=[("read_docs", {"ids": ["pay.csv"]})])
    model.script = by_role(direct=[None, read, queries("SELECT SUM(salary) FROM pay")])
    Scout(folder, model).ask(QUESTION, mode="direct", **{limit: ["loans.csv"]})
    assert model.requests("direct")[3].results[-1] == "no such table: pay. The tables are loans."


def test_an_answer_that_was_written_from_some_matching_rows_says_so(folder, model):
    def one_row(request):
        rows = ((n, line) for n, text in request.passages.items() for line in text.split("\n"))
        number, row = next((n, line) for n, line in rows if "Tartu" in line)
        return Reply(f"Loan {row.split()[1]} is in the branch Tartu [{number}].")

    model.script = by_role(coordinator=[tasks("Tartu loans"), one_row])
    answer = Scout(folder, model, evidence_chars=1500).ask("Which loans are in Tartu?")
    assert answer.status == "partial"
    assert f"of {len(TARTU)} matching rows (Branch: Tartu)" in answer.warnings[-1]


def test_with_no_model_many_matching_rows_are_counted(folder):
    answer = Scout(folder, "none").ask("Loans in Tartu")
    assert answer.status == "partial"
    assert f"4 of {len(TARTU)} matching rows (Branch: Tartu), in a table of 150" in answer.text


def test_with_no_model_a_few_matching_rows_are_all_shown(folder):
    answer = Scout(folder, "none").ask("Which loans are overdue?")
    assert [loan for loan, *_ in LOANS if loan in answer.text] == [x[0] for x in LOANS[::13]]
    assert "all 12 matching rows (State: overdue)" in answer.text
    assert_true_citations(answer, folder)


def test_a_total_row_does_not_answer_for_some_of_the_rows(folder):
    with (folder / "loans.csv").open("a") as file:
        file.write(f"Total,,,{(everything := sum(loan[3] for loan in LOANS))}\n")
    scout = Scout(folder, "none")
    assert str(everything) in scout.ask("What is the total amount?").text
    answer = scout.ask(QUESTION)
    assert answer.status == "partial" and f"of {len(TARTU)} matching rows" in answer.text


def test_rows_that_meet_only_one_of_two_conditions_are_no_sure_answer(folder):
    with (folder / "loans.csv").open("a") as file:
        file.write("L-998,Riga,repaid,5\nL-999,Riga,repaid,7\n")
    assert Scout(folder, "none").ask("Which loans in Riga are overdue?").status == "partial"


@pytest.mark.parametrize("limit", ["over {}", "> {}", ">={}", "≠ {}", "of {} or more", "of {}+"])
def test_a_limit_in_the_question_names_no_row(folder, limit):
    answer = Scout(folder, "none").ask(f"Which loans have an amount {limit.format(LOANS[5][3])}?")
    assert answer.status == "partial" and "4 of 150 rows" in answer.text


@pytest.mark.parametrize(
    ("condition", "status"),
    [
        ("have an amount of {}", "answered"),
        ("have amount = {}", "answered"),
        ("have an amount beyond {}", "partial"),
        ("have an amount up to {}", "partial"),
        ("are overdue with amount < {}", "partial"),
    ],
)
def test_rows_are_a_sure_answer_only_if_each_condition_was_applied(folder, condition, status):
    question = f"Which loans {condition.format(LOANS[5][3])}?"
    assert Scout(folder, "none").ask(question).status == status


def test_one_row_that_is_asked_for_is_the_answer(folder):
    answer = Scout(folder, "none").ask("What is the amount of loan L-742?")
    assert answer.status == "answered" and str(LOANS[42][3]) in answer.text
    assert answer.citations[0].reference == "[1] loans.csv:44-44 (1 of 150 rows)"


@pytest.mark.parametrize(
    ("question", "is_answered"),
    [
        ("What is the rent for Quay Street?", True),
        ("What is the rent for Quay Terrace?", False),
        ("what is the rent for quay terrace", False),
    ],
)
def test_a_row_with_a_like_name_is_no_sure_answer(tmp_path, question, is_answered):
    (folder := tmp_path / "lets").mkdir()
    (folder / "lets.csv").write_text("Site,Rent\nQuay Street,900\nElm Court,750\nHigh Row,820\n")
    assert (Scout(folder, "none").ask(question).status == "answered") == is_answered

"""The rows that a flow is run for, and the file of their results."""

import pytest

from horizon._cli.flow_replay import FlowReplay
from horizon._cli.flow_rows import state_of
from horizon._flows.input_rows import input_rows, rows_of
from horizon._flows.model import Flow
from horizon._flows.row_results import RowResults
from horizon._wire.results import Refusal

FLOW = Flow.model_validate(
    {
        "parameters": {"order_number": "A-1", "state": "Oslo", "urgent": "true"},
        "step": [
            {"action": "check", "name": "Urgent", "checked": "${urgent}"},
            {"action": "output", "name": "message", "css": "#said"},
        ],
    }
)
HEADER = "order_number,state,urgent\n"


@pytest.fixture
def read(tmp_path):
    def rows(text, encoding="utf-8", flow=FLOW, **fixed):
        (tmp_path / "in.csv").write_bytes(text.encode(encoding))
        return input_rows(tmp_path / "in.csv", flow, fixed)

    return rows


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (HEADER + "007,Bodø,TRUE\n8,,no\n", "utf-8-sig"),
        ("Orders\r\n\r\nOrder Number;STATE;Urgent;\r\n007;Bodø;TRUE;\r\n;;;\r\n8;;no;\r\n", "cp1252"),
        ("urgent\tstate\torder-number\nTRUE\t Bodø \t007\nno\t\t8", "utf-16"),
        (f"```csv\n{HEADER}007,Bodø,TRUE\n8,,no\n```\n", "utf-8"),
    ],
)
def test_columns_are_parameters_and_an_empty_cell_is_no_default(read, text, encoding):
    assert [row.values for row in read(text, encoding)] == [
        {"order_number": "007", "state": "Bodø", "urgent": "TRUE"},
        {"order_number": "8", "state": "", "urgent": "no"},
    ]


@pytest.mark.parametrize(
    ("text", "fixed", "words"),
    [
        ("order_number,county,urgent\n1,a,x\n", {}, "No parameter fits the column 'county'.*no column for 'state'"),
        (HEADER + "1,a,x\n", {"state": "b"}, "'state' is given twice"),
        (HEADER + "1,a,x\n2,b,maybe\n", {}, "row 2: The parameter urgent is a tick"),
        (HEADER + "1,a,x\n2,b,no\nTotal,3\n", {}, "row 3: this looks like a total"),
        (HEADER + ",(name),\n1,a,x\n2,b,no\n", {}, "row 1: this looks like"),
        (HEADER, {}, "no rows"),
    ],
)
def test_a_fault_is_named_before_anything_runs(read, text, fixed, words):
    with pytest.raises(Refusal, match=words):
        read(text, **fixed)


def test_results_stand_in_the_rows_order_and_are_found_again_by_their_cells(read, tmp_path):
    path, lines = tmp_path / "out.csv", ["1,=A1,x\n", "2,b,no\n", "2,b,no\n", "3,typo,no\n"]
    results = RowResults(path, FLOW, read(HEADER + "".join(lines)))
    results.write(3, {"state": "diverged", "message": "No such state"})
    results.write(1, {"state": "in_doubt"})
    results.write(2, {"state": "in_doubt"})
    results.write(2, None)
    results.write(0, {"state": "passed"}, {"message": "=SUM(1)"})
    assert path.read_text().splitlines() == [
        "order_number,input_state,urgent,state,step,reason,message,output_message",
        "1,'=A1,x,passed,,,,'=SUM(1)",
        "2,b,no,in_doubt,,,,",
        "3,typo,no,diverged,,,No such state,",
    ]

    sorted_and_mended = RowResults(path, FLOW, read(HEADER + "3,c,no\n" + "".join(lines[2::-1])))
    sorted_and_mended.load()
    assert {index: one["state"] for index, one in sorted_and_mended.by_row.items()} == {1: "in_doubt", 3: "passed"}
    with pytest.raises(Refusal, match="might be entered twice"):
        RowResults(path, FLOW, read(HEADER + "01,=A1,x\n2,b,no\n")).load()


def test_a_result_that_cannot_be_written_is_not_counted(read, tmp_path):
    folder = tmp_path / "results"
    results = RowResults(folder / "out.csv", FLOW, read(HEADER + "1,a,no\n2,b,no\n"))
    results.write(0, {"state": "in_doubt"})
    folder.rename(tmp_path / "moved")
    folder.touch()
    for index, state in ((0, "passed"), (1, "in_doubt")):
        with pytest.raises(Refusal, match="cannot be written"):
            results.write(index, {"state": state})
    assert results.by_row == {0: {"state": "in_doubt"}}


def test_a_password_column_stays_out_of_the_results(read, tmp_path):
    flow = Flow.model_validate({"required": ["password"], "parameters": {"user": "a"}, "step": [{"action": "back"}]})
    RowResults(tmp_path / "out.csv", flow, read("User,Password\nada,sesame-1\n", flow=flow)).write(
        0, {"state": "passed"}
    )
    assert rows_of(tmp_path / "out.csv")[0]["Password"] == "[hidden]"


@pytest.mark.parametrize(
    ("result", "state"),
    [
        ({"reason": "effect_missing", "rejected": True}, "diverged"),
        ({"reason": "unproven"}, "in_doubt"),
        ({"reason": "stopped_by_person"}, "in_doubt"),
        ({"error": {"code": "app_restarted"}}, "in_doubt"),
        ({"error": {"code": "user_active"}}, None),
        ({"reason": "signed_out"}, None),
        ({"reason": "navigation_failed"}, None),
        ({"reason": "signed_out", "submitted": True}, "in_doubt"),
        ({"reason": "target_ambiguous", "submitted": True}, "in_doubt"),
        ({"reason": "effect_missing", "submitted": True, "rejected": True}, "diverged"),
        ({"state": "passed", "unproven": [2]}, "passed"),
        ({"state": "passed", "unproven": [2], "in_doubt": True}, "in_doubt"),
    ],
)
def test_only_a_row_that_sent_nothing_is_left_to_be_run_again(result, state):
    assert state_of(FlowReplay(None, FLOW, {}, result=result)) == state

"""A step's diff and cause in a person's words."""

import pytest

from horizon._history.causes import cause_of, notes_of, proof_of
from horizon._history.changes import changes_in


@pytest.mark.parametrize(
    ("diff", "changes"),
    [
        ('@@ e1\n+  "Saved"', [("added", "Saved")]),
        (' main\n-  button "Undo" [ref=e2]\n@@\n+  alert', [("removed", "Button “Undo”")]),
        (
            '-textbox "Name" [ref=e3] [invalid]\n+textbox "Name" [ref=e3] [focused] value="A \\"B\\" [x]"',
            [("changed", 'Field “Name” now holds “A "B" [x]” and is valid')],
        ),
        (
            '-checkbox "Gift" [ref=e4]\n+checkbox "Gift" [ref=e4] [checked]',
            [("changed", "Checkbox “Gift” is now checked")],
        ),
        ('-link "Home" [ref=e5]\n+link "Home" [ref=e5] [focused]', []),
        ('+row "Pears" | "2.40"', [("added", "Row “Pears” | 2.40")]),
        ('-menu "File" … and 7 more lines', [("removed", "Menu “File”, and 7 more")]),
        ('main\n  heading "Shop" [level=1]\n  "- 5 %"\n…', [("shown", "Heading “Shop”"), ("shown", "- 5 %")]),
        ('-textbox "Password:" *masked*\n+textbox "Password:" *masked*', []),
        ("", []),
    ],
)
def test_a_diff_has_no_refs_and_one_line_for_a_control(diff, changes):
    assert changes_in(diff) == changes


@pytest.mark.parametrize(
    ("outcome", "remark", "cause"),
    [
        (
            "stale_reference",
            "Use a current ref.",
            "What the agent aimed at had changed or gone since it last looked at the page.",
        ),
        ("element_disabled", "Line 12: The element is disabled.", "Line 12: The page had disabled it."),
        ("effect_missing", "It did not come. Take a snapshot to see what it does.", "It did not come."),
        ("evaluation_failed", "The script threw: see `exception`.", "The script threw."),
        ("verified", "", ""),
    ],
)
def test_a_cause_leaves_out_the_agents_cure(outcome, remark, cause):
    assert cause_of(outcome, remark) == cause


def test_evidence_and_the_pages_own_words():
    assert proof_of(["page", "request", "focus"]) == "The page changed, a request was sent and the focus moved."
    assert notes_of({"expected": {"shows": ["Saved", "Done"]}}) == ["Expected: to see “Saved”, “Done”"]
    page = {"covered_by": 'dialog "Cookies" [ref=e9]', "error_messages": ["Too long"], "diff": "+x"}
    assert notes_of(page) == ["The page said: Too long", "Over it lay: Dialog “Cookies”"]

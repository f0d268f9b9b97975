import pytest

from horizon._step_model import patterns


@pytest.mark.parametrize(
    ("pattern", "text", "occurs"),
    [
        ("Saved", "Draft saved.", True),
        ("Saved", "Unsaved changes", False),
        ("Saved", "UNSAVED", False),
        ("Saved", "Unsaved, then saved", True),
        ("Active", "InActive", False),
        ("*saved", "Unsaved", True),
        ("Success", "Successfully sent", True),
        ("gültig", "Ungültig", False),
        ("активен", "Неактивен", False),
        ("保存", "已保存成功", True),
        ("Order 1", "Order 12", False),
        ("Order 1", "Order 1, sent", True),
        ("3 items", "13 items", False),
        ("12", "Order A12", False),
        ("Seat 12", "Seat 12B", False),
        ("Total 10", "Total 10.99", False),
        ("Total 1", "Total 1,000", False),
        ("99 left", "10.99 left", False),
        ("Total 10", "Total 10.00", True),
        ("Total 10", "Total 10.", True),
        ("共 3", "共 3件", True),
        ("#>0 items", "10 items", True),
    ],
)
def test_a_text_begins_at_a_word_and_splits_no_number(pattern, text, occurs):
    assert patterns.occurs(pattern, text) == occurs

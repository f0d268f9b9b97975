import pytest

from horizon._step_model import patterns


@pytest.mark.parametrize(
    ("pattern", "text", "occurs"),
    [
        ("Saved", "Draft saved.", True),
        ("Saved", "Unsaved changes", False),
        ("Saved", "UNSAVED", False),
        ("Saved", "Unsaved, then saved", True),
        ("Saved", "StatusSaved", True),
        ("*saved", "Unsaved", True),
        ("Success", "Successfully sent", True),
        ("gültig", "Ungültig", False),
        ("активен", "Неактивен", False),
        ("保存", "已保存成功", True),
        ("Order 1", "Order 12", False),
        ("Order 1", "Order 1, sent", True),
        ("3 items", "13 items", False),
        ("42", "Total42", True),
        ("#>0 items", "10 items", True),
    ],
)
def test_a_text_begins_at_a_word_and_splits_no_number(pattern, text, occurs):
    assert patterns.occurs(pattern, text) == occurs

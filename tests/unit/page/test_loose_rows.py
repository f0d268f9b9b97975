"""When a `row` that is only a part of a cell may be acted on."""

import pytest

from horizon._page.locating.loose_rows import may_be_another
from horizon._step_model.step import Step

DELETE = ("click", "button", "Delete")


@pytest.mark.parametrize(
    ("text", "cells", "control", "is_refused"),
    [
        ("Buy milk", ["Buy milk powder"], DELETE, True),
        ("Ann Lee", ["7", "Mary Ann Lee"], DELETE, True),
        ("Milk", ["Milk powder"], DELETE, True),
        ("Pixel 9", ["Pixel 9 Pro"], DELETE, True),
        ("Buy milk", ["Buy milk powder"], ("check", "checkbox", "Toggle"), True),
        ("Buy milk", ["Buy milk powder"], ("click", "checkbox", "Buy milk powder"), True),
        ("Buy milk", ["Buy milk powder"], ("click", "link", "Archive"), True),
        ("Buy milk", ["Buy milk powder"], ("click", "clickable", "×"), True),
        ("Buy milk", ["Buy milk powder", "buy  milk"], DELETE, False),
        ("Ann Lee", ["Delete Mary Ann Lee"], ("click", "button", "Delete Mary Ann Lee"), True),
        ("Ann Lee", ["Delete Ann Lee"], ("click", "button", "Delete Ann Lee"), False),
        ("Ann Lee", ["Ann Lee (admin)", "Edit Ann Lee"], DELETE, False),
        ("T-2", ["T-2: Printer"], DELETE, False),
        ("T-2", ["Ticket T-2 Printer"], DELETE, False),
        ("ann@x.example", ["Ann Lee ann@x.example"], DELETE, False),
        ("north", ["Ada ada@north.example"], DELETE, False),
        ("ann lee", ["Ann Lee (admin)"], DELETE, False),
        ("Ann Lee", ["Order for Ann Lee"], DELETE, False),
        ("Ann Lee", ["Mrs", "Ann", "Lee", "Oslo"], DELETE, False),
        ("Order shipped", ["Order shipped to Oslo"], ("click", "link", "Order shipped to Oslo"), False),
        ("Your invoice", ["Your invoice for May"], ("click", "clickable", "Ann Lee"), False),
        ("Your invoice", ["Your invoice for May"], ("click", "button", "Open"), False),
        ("Buy milk", ["Buy milk powder"], ("hover", "button", "Delete"), False),
    ],
)
def test_a_part_of_a_longer_name_is_not_enough_to_change_its_row(text, cells, control, is_refused):
    action, role, name = control
    assert may_be_another(Step(action=action, name=name, row=text), cells, role, name) == is_refused

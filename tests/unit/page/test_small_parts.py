import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from horizon._page.lines import quote
from horizon._page.waits import url_matches
from horizon._step_model.chords import parse_chord


@given(st.lists(st.text() | st.sampled_from(["[ref=e1]", "\u2028", "\x85", '"'])).map("".join))
def test_quoted_text_is_one_line_of_json_with_no_ref(text):
    quoted = quote(text)
    assert json.loads(quoted) == text
    assert len(quoted.splitlines()) == 1
    assert "[ref=" not in quoted


@pytest.mark.parametrize(
    ("chord", "parts"),
    [
        ("enter", ([], "Enter")),
        ("A", ([], "A")),
        ("+", ([], "+")),
        ("Ctrl+A", (["Control"], "a")),
        ("Control++", (["Control"], "+")),
        ("Control+Shift+z", (["Control", "Shift"], "Z")),
        ("Space", ([], " ")),
    ],
)
def test_chords_as_people_write_them(chord, parts):
    assert parse_chord(chord) == parts


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [("/cart", True), ("*/cart?*", True), ("*/cart", False), ("https://*", True), ("http://*", False), ("c.rt", False)],
)
def test_address_patterns(pattern, matches):
    assert url_matches(pattern, "https://shop.example/cart?step=2") == matches

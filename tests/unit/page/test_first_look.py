"""Which lines a first look, `find` and `within` give."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from horizon._page.excerpts import with_text, within
from horizon._page.first_look import first_look
from horizon._page.lines import IN_FRONT, IN_VIEW, make_line, size_of
from horizon._page.locating.candidates import nearest
from horizon._step_model.target import Target
from horizon._wire.results import Refusal

_refs = (f"e{number}" for number in itertools.count(1))


def line(role, name, depth=0, **details):
    has_ref = role in ("button", "link", "textbox", "clickable")
    return make_line(depth, role, name, next(_refs) if has_ref else "", details)


def names(lines):
    return [one.name or one.text.strip() for one in lines]


def orders(count, in_view=0):
    return [
        one
        for number in range(1, count + 1)
        for marks in [{"row": number, "view": IN_VIEW * (number <= in_view)}]
        for one in (
            line("clickable", f"A-{number}", 1, cells=["Ada", "4.50"], **marks),
            line("button", "Delete", 2, **marks),
        )
    ]


def test_a_page_that_fits_is_whole():
    lines = [line("main", ""), *orders(20)]
    assert first_look(lines, 4000, terse=False) == (lines, [])


def test_a_long_page_gives_its_dialog_what_is_in_view_and_an_outline():
    lines = [
        line("dialog", "Sure?", view=IN_FRONT),
        line("button", "Yes", 1, view=IN_FRONT),
        line("navigation", ""),
        *(line("link", f"Folder {number}", 1, view=IN_VIEW) for number in range(200)),
        line("main", ""),
        *orders(500, in_view=5),
        line("heading", "Totals", 1, level=2),
        line("", "Far below", 1),
        line("textbox", "Voucher", 1),
    ]
    shown, _ = first_look(lines, 2000, terse=False)
    assert names(shown)[:2] == ["Sure?", "Yes"]
    assert {"Folder 0", "A-1", "A-5", "Totals", "Voucher"} <= set(names(shown))
    assert not {"Folder 199", "A-500", "Far below"} & set(names(shown))


def test_a_terse_look_counts_most_rows_and_leaves_out_what_a_modal_shuts():
    page = [line("main", ""), *orders(30), line("button", "Next page", 1)]
    shown, rest = first_look(page, 4000, terse=True)
    assert names(shown)[-2:] == [f"… {len(rest) // 2} more rows", "Next page"] and "A-1" in names(shown)
    modal = line("dialog", "Sure?", states=["modal"], view=IN_FRONT)
    assert names(first_look([modal, *page], 4000, terse=True)[0]) == ["Sure?", "…"]


_any_line = st.tuples(
    st.sampled_from(["", "button", "heading", "main", "dialog", "clickable"]),
    st.integers(0, 200).map("x".__mul__),
    st.integers(0, 3),
    st.sampled_from([0, IN_VIEW, IN_FRONT]),
    st.integers(0, 3),
)


@given(st.lists(_any_line, max_size=60), st.integers(300, 3000), st.booleans())
def test_no_line_is_lost_and_what_is_shown_fits(parts, room, terse):
    lines = [line(role, name, depth, view=view, row=row, level=2) for role, name, depth, view, row in parts]
    shown, rest = first_look(lines, room, terse=terse)
    assert all(one in shown or one in rest for one in lines)
    assert size_of(one for one in shown if one.role != "fold") <= room


def test_find_gives_each_match_with_its_row_or_its_neighbours():
    lines = [line("main", ""), *orders(30), line("", "Total", 1), line("", "135.00", 1), line("button", "Pay", 1)]
    total, found = with_text(lines, "a-3", str)
    assert (total, names(found)) == (2, ["A-3", "Delete", "…", "A-30", "Delete"])
    assert names(with_text(lines, "135", str)[1]) == ["Total", "135.00", "Pay"]
    assert with_text(lines, "4.50", str)[0] == 30
    assert with_text(lines, "nowhere", str) == (0, [])


def test_a_match_in_a_modal_dialog_comes_with_its_title_and_its_buttons():
    choices = [line("clickable", name, 1) for name in "ABCDEFG"]
    lines = [
        line("dialog", "", states=["modal"]),
        line("heading", "Tags", 1, level=2),
        *choices,
        line("button", "Keep", 1),
    ]
    assert names(with_text(lines, "D", str)[1])[1:] == ["Tags", "…", "C", "D", "E", "…", "Keep"]


def test_find_does_not_confirm_a_guess_at_a_secret():
    lines = [line("", "Your key is hunter2")]
    assert with_text(lines, "hunt", lambda text: text.replace("hunter2", "$key")) == (0, [])


def test_within_gives_a_landmark_a_section_or_the_dialog_in_front():
    lines = [
        line("dialog", "Delete it?", states=["modal"]),
        line("button", "Yes", 1),
        line("main", ""),
        line("heading", "Open (2)", 1, level=2),
        line("heading", "Urgent", 1, level=3),
        line("link", "First", 1),
        line("heading", "Closed", 1, level=2),
        line("dialog", "Chat"),
    ]
    assert names(within(lines, "dialog")) == names(within(lines, "delete it")) == ["Delete it?", "Yes"]
    assert names(within(lines, "Open")) == ["Open (2)", "Urgent", "First"]
    assert names(within(lines, "main"))[-1] == "Closed"
    with pytest.raises(Refusal) as refused:
        within(lines, "Done")
    assert refused.value.code == "no_such_element" and "Closed" in refused.value.page["sections"]


@pytest.mark.parametrize(
    ("target", "first"),
    [
        ({"name": "Sav draft"}, "Save draft"),
        ({"name": "Send message"}, "Send"),
        ({"name": "zzz", "role": "textbox"}, "To"),
    ],
)
def test_a_miss_offers_the_nearest_names(target, first):
    lines = [*orders(9), line("textbox", "To"), line("button", "Save draft"), line("button", "Send")]
    assert names(nearest(lines, Target(**target), ""))[0] == first


def test_a_missed_row_offers_the_nearest_rows_control():
    lines = orders(9)
    assert nearest(lines, Target(name="Delete", row="A-7x"), "")[0] is lines[13]

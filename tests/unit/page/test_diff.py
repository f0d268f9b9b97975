from hypothesis import given, settings
from hypothesis import strategies as st

from horizon._page.diff import diff, only_says, repeated_runs
from horizon._page.lines import make_line
from tests.support.diffs import apply_diff

# Few kinds of line, so that look-alikes abound.
LINES = st.lists(
    st.builds(
        make_line,
        st.integers(0, 1),
        st.sampled_from(["", "listitem", "menu", "option"]),
        st.sampled_from(["a", "b", "c", "@@", "x" * 90 + "1", "x" * 90 + "2"]),
        st.just(""),
    ),
    max_size=25,
)


def text(lines):
    return "\n".join(line.text for line in lines)


@settings(max_examples=400)
@given(LINES, LINES, LINES, LINES, st.booleans())
def test_the_old_snapshot_plus_the_diff_is_the_new(start, before, after, end, brief):
    old, new = start + before + end, start + after + end
    assert apply_diff(text(old), text(change.line for change in diff(old, new, brief=brief))) == text(new)


@given(LINES, LINES)
def test_every_part_of_a_diff_leaves_a_base_for_the_rest(old, new):
    for change in diff(old, new):
        known = new[: change.new_done] + old[change.old_done :]
        assert apply_diff(text(known), text(rest.line for rest in diff(known, new))) == text(new)


def test_a_change_in_a_long_page_is_a_short_diff():
    old = [make_line(0, "", f"Line {number}", "") for number in range(20_000)]
    new = [*old[:9_000], make_line(0, "", "New", ""), *old[9_000:]]
    assert text(change.line for change in diff(old, new)) == ' "Line 8999"\n+"New"'


@given(LINES, LINES, LINES)
def test_lines_after_the_target_are_placed_by_its_ref(start, added, end):
    target, note = make_line(0, "button", "Open", "e7"), make_line(0, "", "Opened", "")
    old, new = [*start, target, *end], [*start, target, note, *added, *end]
    changes = text(change.line for change in diff(old, new, "e7"))
    assert changes.startswith('@@ e7\n+"Opened"')
    assert apply_diff(text(old), changes) == text(new)


def test_a_closed_menu_is_one_line():
    button = make_line(0, "button", "File", "e1")
    menu = [
        make_line(0, "menu", "", ""),
        *(make_line(1, "menuitem", f"Item {n}", f"e{n}") for n in range(2, 9)),
    ]
    assert text(change.line for change in diff([button, *menu], [button])) == "-menu … and 7 more lines"


def test_only_the_state_that_was_asked_for_is_no_news():
    def changes(**details):
        return diff(*([make_line(0, "textbox", "Town", "e1", one)] for one in ({"value": "Old"}, details)))

    asked = {"value": "Oslo"}
    assert only_says(changes(value="Oslo"), "e1", asked)
    assert not only_says(changes(value="Oslo", states=["invalid"]), "e1", asked)
    assert not only_says(changes(value="OSLO"), "e1", asked)
    assert not only_says(changes(value="Oslo"), "e2", asked)


def test_a_sites_menu_repeats_but_its_fields_do_not():
    def page(first, title):
        links = [make_line(0, "link", f"Part {n}", f"e{first + n}") for n in range(5)]
        fields = [make_line(0, "textbox", f"Field {n}", f"e{first + 5 + n}") for n in range(5)]
        return [make_line(0, "heading", title, ""), *links, *fields]

    assert repeated_runs(page(1, "Home"), page(20, "About")) == [(1, 5)]

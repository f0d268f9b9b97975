"""What a model's text leaves out of a result."""

import json

from horizon.client import render


def body(**page):
    return render({"page": page}).split("\n")[3:-1]


def test_a_changed_control_is_given_only_as_it_is_now():
    assert body(diff='-button "Add" [ref=e2]\n+button "Remove" [ref=e2]') == ['+button "Remove" [ref=e2]']


def test_another_control_in_its_place_is_given_with_the_one_that_went():
    lines = ['-button "Add" [ref=e2]', '+button "Add" [ref=e9]']
    assert body(diff="\n".join(lines)) == lines


def test_a_long_removal_is_counted_and_what_came_is_whole():
    gone, come = [f'-"Old {n}"' for n in range(6)], [f'+"New {n}"' for n in range(6)]
    assert body(diff="\n".join(gone + come)) == ['-"Old 0" … and 5 more lines', *come]


def test_controls_that_changed_places_are_news():
    lines = ['-link "A" [ref=e1]', '-link "B" [ref=e2]', '+link "B" [ref=e2]', '+link "A" [ref=e1]']
    assert body(diff="\n".join(lines))[-2:] == lines[2:]


def test_lines_that_the_last_page_had_are_counted():
    snapshot = "\n".join(["navigation", *(f'  link "{n}" [ref=e{n}]' for n in range(4)), "main", '  "Text"'])
    assert body(snapshot=snapshot, repeated=[[0, 5]]) == ["navigation … and 4 more lines as before", "main", ' "Text"']


def test_steps_that_all_passed_are_counted_unless_one_has_more_to_say():
    step = {"action": "click", "verified": True, "attempts": 1, "evidence": ["page"]}
    assert json.loads(render({"verified": True, "steps": [step, step]})) == {"verified": True, "steps_verified": 2}
    unsettled = {"verified": True, "steps": [step, {**step, "settled": False}]}
    assert json.loads(render(unsettled)) == unsettled

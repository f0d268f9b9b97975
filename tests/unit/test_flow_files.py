"""Flows with no browser: their files, their patterns, and the choice of a target."""

import pytest
from hypothesis import given
from hypothesis import strategies as some

from horizon._flows import file, placeholders
from horizon._flows.model import Flow
from horizon._page.locating.recorded_targets import choose
from horizon._step_model import patterns
from horizon._step_model.target import RecordedTarget
from horizon._steps.replay import base_for
from horizon._tools.flows import load_flow
from horizon._wire.results import Refusal

GOOD = """version = 1

[[step]]
action = "navigate"
url = "a.example"

[[step]]
action = "fill"
name = "Town"
value = "Oslo"
"""


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"fill"', '"fil"', "line 8: step 2: action is one of"),
        ("value =", "vlaue =", "line 10: step 2: vlaue: unknown name; did you mean value"),
        ('name = "Town"', 'ref = "e4"', "holds no ref"),
        ('"Oslo"', '"${town}"', "step 2: ${town} is in neither"),
        ('"Oslo"', '"Oslo"\nexpect.show = "x"', "line 11: step 2: expect.show: unknown name; did you mean shows"),
        ('"Oslo"', "Oslo", "line 10"),
        ("version = 1", "version = 3", "line 1: This flow is from a newer Horizon"),
    ],
)
def test_a_mistyped_file_names_the_line_and_the_cause(tmp_path, old, new, words):
    (path := tmp_path / "flow.toml").write_text(GOOD.replace(old, new))
    with pytest.raises(Refusal) as refused:
        load_flow(path)
    assert words in str(refused.value)


@given(some.text("ab $#*\\{}\"'\n.[é", min_size=1, max_size=12))
def test_any_text_survives_a_file_and_matches_itself(tmp_path_factory, text):
    values = {"word": "ab"}
    step = {
        "action": "fill",
        "name": placeholders.templated(text, values, as_pattern=True),
        "value": placeholders.templated(text, values),
    }
    file.save(path := tmp_path_factory.getbasetemp() / "any.toml", Flow(parameters=values, step=[step]))
    [read] = (one.filled(values, values) for one in load_flow(path).step)
    assert read.arguments["value"] == text and patterns.literal(read.name) == text


def test_saving_replaces_no_other_file(tmp_path):
    (path := tmp_path / "pyproject.toml").write_text("[project]\n")
    with pytest.raises(Refusal, match="is no flow"):
        file.save(path, Flow(step=[{"action": "reload"}]))


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("Basket (2)", "Basket (13)", "same"),
        ("Email \\*", "email", "same"),
        ("Save", "Save changes", "healed"),
        ("Save", "Save profile", "healed"),
        ("Log in", "Login", "healed"),
        ("Order #", "Order 1042", "same"),
        ("a.txt 6s ago", "a.txt now", "same"),
        ("a.txt 6s ago", "a.txt copy 6s ago", None),
        ("Pay $5", "Pay $50", None),
        ("Pay $1.50", "Pay $1,50", None),
        ("C", "C++", None),
        ("+", "-", None),
        ("Follow", "Unfollow", None),
        ("Delete", "Delete all", None),
    ],
)
def test_other_words_are_taken_only_where_they_do_the_same(old, new, outcome):
    around = {"row": [], "within": [], "under": ["Profile"], "frame": "", "after": "", "before": "", "test_id": "same"}
    choice = choose(
        RecordedTarget(role="button", name=old, under="Profile", test_id="same"),
        [{"role": "button", "name": new, **around}],
    )
    assert (None if choice.which is None else "healed" if choice.healed else "same") == outcome


@pytest.mark.parametrize(
    ("given_url", "base"),
    [
        ("localhost:81", "http://localhost:81/app/"),
        ("http://b/v2", "http://b/v2/"),
        ("http://b/v2/index.html", "http://b/v2/"),
    ],
)
def test_a_base_url_with_no_path_replaces_only_the_origin(given_url, base):
    assert base_for(Flow(base_url="http://a/app/", step=[{"action": "reload"}]), given_url) == base

from horizon.panels.folding import Folding


def out(folding):
    return [pane for pane in ("sidebar", "activity") if folding.is_out(pane)]


def test_what_is_done_in_a_narrow_window_leaves_the_choice_for_a_large_one():
    folding = Folding(sidebar=True, activity=False)
    folding.fit(900, False)
    assert out(folding) == []
    folding.toggle("activity")
    assert out(folding) == ["activity"]
    folding.fit(1600, False)
    assert out(folding) == ["sidebar"]
    folding.fit(900, False)
    assert (out(folding), folding.chosen) == ([], {"sidebar": True, "activity": False})


def test_a_past_step_brings_the_activity_out_until_the_person_says_otherwise():
    folding = Folding(sidebar=True, activity=False)
    folding.fit(900, False)
    folding.toggle("sidebar")
    folding.fit(900, True)
    assert out(folding) == ["activity"]
    folding.fit(1600, True)
    assert out(folding) == ["sidebar", "activity"]
    folding.toggle("activity")
    folding.fit(1600, True)
    assert out(folding) == ["sidebar"]

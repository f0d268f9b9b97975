"""What a long job leaves in memory, on a page whose rows all change at each step."""

import gc
from collections import Counter

import pytest

from horizon._flows import builder, step_log
from horizon._flows.page_text import Fact
from horizon._flows.recorded_step import RecordedStep
from horizon._page.frames import Element
from horizon._page.lines import Line, make_line
from horizon._page.observation import Observation
from horizon._person import Person
from tests.support.scripted import Control

ROWS = 100


def orders(turn):
    return [Control("link", f"Order {turn * ROWS + at} of Fern and Palm") for at in range(ROWS)]


async def show_orders(stage):
    def turn(tab):
        tab.controls[1:] = [Control("", f"Page {next_.clicks} loaded"), *orders(next_.clicks)]

    await stage.show(next_ := Control("button", "Next", turn))


async def click_on(stage, count):
    for _ in range(count):
        assert (await stage.click("Next"))["verified"]
    stage.records.clear()
    step_log._comparer.submit(int).result()


def held():
    """How many pages, lines, facts and refs there are in memory."""
    gc.collect()
    kinds = Counter(map(type, gc.get_objects()))
    return [kinds[kind] for kind in (Observation, Line, Fact, Element)]


@pytest.fixture(autouse=True)
def _quick_looks(monkeypatch):
    monkeypatch.setattr("horizon._page.watch._LOOK_MILLIS", 0)


@pytest.fixture
def tight(monkeypatch):
    monkeypatch.setattr(step_log, "MOST_UNCOMPARED_BYTES", 200_000)
    monkeypatch.setattr("horizon._page.refs.KEPT_UNSHOWN", 2 * ROWS)


async def test_more_steps_hold_no_more_of_the_page(tight, stage):
    await show_orders(stage)
    await click_on(stage, 12)
    early = held()
    await click_on(stage, 30)
    assert all(now <= then for now, then in zip(held(), early, strict=True))
    step, entry = stage.panel.flow.steps[20], stage.app.activity.entries[20]
    assert len(step.change.added) == ROWS + 1 and len(entry.diff) > 3_000 and not step.judged.answers
    assert sum(len(one._bytes) for one in (step.packed_change, step.place["twins"], entry.packed_diff)) < 2_000


async def test_a_flow_is_the_same_whenever_its_steps_were_compared(stage, monkeypatch):
    async def recorded():
        await show_orders(stage)
        await click_on(stage, 6)
        whole = sum(step.after is not None for step in stage.panel.flow.steps)
        return whole, (await Person(stage.app).draft_of(stage.panel.id, 0, 2**40).review()).flow

    whole, late = await recorded()
    monkeypatch.setattr(step_log, "MOST_UNCOMPARED_BYTES", 0)
    spared, early = await recorded()
    assert (whole, spared) == (6, 1) and early == late
    assert [step.expect.changes for step in early.step[2:]] == [["Page #>0 loaded"]] * 5


async def test_only_old_refs_that_do_not_show_are_forgotten(tight, stage):
    await show_orders(stage)
    await click_on(stage, 1)
    button, _, oldest, *_ = stage.panel.page.seen.lines
    await click_on(stage, 10)
    refs, recent = stage.panel.tabs.refs, stage.panel.page.seen.lines[-1]
    await click_on(stage, 1)
    assert len(refs) <= 5 * ROWS + 1 and recent.ref in refs.names and oldest.ref not in refs.names
    assert (await stage.call("act", action="click", ref=oldest.ref))["error"]["code"] == "stale_reference"
    assert (await stage.call("act", action="click", ref=button.ref))["verified"]


async def test_a_ref_does_not_keep_the_page_that_was_left(stage):
    await stage.show(*orders(0))
    left = stage.panel.page.top
    assert len(left._last_walk["lines"]) == ROWS
    await stage.call("navigate", url="https://shop.example/next")
    assert stage.panel.page.top is not left and not left._last_walk["lines"]


def rows(turn, words):
    lines = [make_line(0, "", words.format(turn * ROWS + at, "abc"[turn] * (at + 2)), "") for at in range(ROWS)]
    return Observation("d1", "https://shop.example/", "", lines)


@pytest.mark.parametrize("words", ["Order {}", "Order {} shipped", "{}", "Due at 10:30, {}", "Box {} of {}"])
def test_saving_seeks_secrets_only_in_the_few_texts_that_it_needs(words):
    sought = []
    step = RecordedStep("reload", {}, before=rows(1, words), after=rows(2, words))
    builder.make_flow([step], {}, (), lambda text: sought.append(text) or text, None)
    assert len(sought) < 10 and step.change.added

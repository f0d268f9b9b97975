import asyncio

from horizon._person import Person
from tests.support.scripted import ScriptedTab

ONE, TWO, THREE = (f"https://shop.example/{name}" for name in ("one", "two", "three"))


def addresses(saved):
    return saved.tabs_before, saved.url, saved.tabs_after


async def test_tabs_are_saved_while_their_servers_are_silent_and_while_their_browser_is_lent(stage, monkeypatch):
    monkeypatch.setattr(ScriptedTab, "navigate", lambda tab, url: asyncio.Event().wait())
    person = Person(stage.app)
    panel = await person.open_panel(stage.workspace, TWO, tabs_before=[ONE], tabs_after=["about:blank", THREE])
    assert addresses(person.saved(panel)) == ([ONE], TWO, ["about:blank", THREE])
    await panel.tabs.set_aside()
    assert addresses(person.saved(panel)) == ([ONE], TWO, ["about:blank", THREE])


async def test_a_saved_list_cannot_open_too_many_tabs_or_what_is_no_web_address(stage):
    panel = await Person(stage.app).open_panel(stage.workspace, ONE, tabs_after=["file:///notes.txt", *[TWO] * 40])
    await asyncio.sleep(0)
    assert [page.url for page in panel.tabs.all] == [ONE, "about:blank", *[TWO] * 18]


async def test_the_nearest_tab_stands_in_for_a_local_page(stage):
    person = Person(stage.app)
    await stage.show()
    await stage.call("tabs", operation="new")
    await stage.call("navigate", html="Gone with the app")
    assert addresses(person.saved(stage.panel)) == ([], "https://shop.example/", [])

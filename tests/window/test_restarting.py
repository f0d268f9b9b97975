import json

import pytest

from horizon._wire import launch
from horizon.backends.engines import ENGINES
from tests.support.driver import refusal
from tests.support.released import FIRST, SECOND, copy_stored
from tests.window.desk import Desk, Seat, finish, until
from tests.window.no_browser import ScriptedSite, without_a_browser

pytestmark = pytest.mark.usefixtures("_loop", "_no_faults")


@pytest.fixture
def scripted_site(monkeypatch):
    """The engine of each app that the test starts."""
    engine = ScriptedSite()
    monkeypatch.setitem(ENGINES, "chromium", lambda _: engine)
    return engine


def test_workspaces_layout_and_addresses_return(tmp_path, scripted_site):
    first, second = scripted_site.page("First"), scripted_site.page("Second")
    desk = Desk(tmp_path)
    try:
        agent = desk.agent(workspace="shop")
        seats = [desk.open(first, agent, label="One"), desk.open(second, agent), desk.open(first, agent, visible=False)]
        for url in (second + "#/two", second + "?key=hunter2-hunter2", first + "#last"):
            seats[0].driver.must("tabs", operation="new", url=url)
        seats[0].driver.must("tabs", operation="new")
        seats[0].driver.must("navigate", html="gone with the app")
        seats[0].driver.must("tabs", operation="select", tab_id="t2")
        seats[0].panel.around.redactors.typed_by_person.note("a field", "hunter2-hunter2")
        seats[1].driver.must("resize", width=900, height=700)
        desk.open(agent=agent, visible=False).driver.must("navigate", html="gone with the app")
        desk.app.workspace("name:spare").title = "Spare room"
        desk.window.reveal(seats[1].panel)
        for words in ("move panel earlier", "make panel larger", "dark theme"):
            desk.command(words)
        places = [tile.geometry() for tile in desk.window.board.shown]
    finally:
        desk.close()

    assert "hunter2" not in (tmp_path / "layout.json").read_text()
    desk = Desk(tmp_path)
    try:
        window = desk.window
        assert [row.words for row in window.sidebar.workspace_list.rows if not row.panel] == ["shop", "Spare room"]
        panels = [tile.panel for tile in window.board.tiles]
        until(lambda: [panel.page.title for panel in panels] == ["Second", "Second", "First"])
        tabs = [first, second + "#/two", f"{scripted_site.origin}/", first + "#last"]
        until(lambda: [page.url for page in panels[1].tabs.all] == tabs)
        assert panels[1].page.url == tabs[1]
        assert [(panel.label, panel.visible) for panel in panels] == [("", True), ("One", True), ("", False)]
        assert panels[0].page.tab.viewport == (900, 700)
        assert [tile.geometry() for tile in window.board.shown] == places
        assert window.theme == "dark"
    finally:
        desk.close()


@without_a_browser
def test_a_layout_from_a_newer_horizon_is_set_aside_and_an_idle_window_closes_at_once(tmp_path):
    (tmp_path / "layout.json").write_text(json.dumps({"version": 2}))
    desk = Desk(tmp_path)
    try:
        desk.window.close()
        finish(desk.app.stopping.wait())
    finally:
        desk.close()
    [aside] = tmp_path.glob("layout.unread-*")
    assert json.loads(aside.read_text()) == {"version": 2}


@pytest.mark.parametrize(
    ("release", "address", "size", "was_paused"),
    [(FIRST, "/shop.html", [1280, 800], False), (SECOND, "/shop/", [480, 360], True)],
    ids=["1st", "2nd"],
)
def test_a_releases_layout_and_pause_return(new_home, site, release, address, size, was_paused):
    copy_stored(release / "home", new_home, site.origin)
    layout = new_home / "layout.json"
    layout.write_text(layout.read_text().replace(site.origin + address, site.page("<title>Back</title>")))
    desk = Desk(new_home)
    try:
        [panel] = desk.app.workspaces["name:shop"].panels.values()
        until(lambda: panel.page.title == "Back")
        assert (panel.label, panel.opened.profile, desk.app.paused) == ("Shop", "work", was_paused)
        assert Seat(desk, panel).value("[innerWidth, innerHeight]") == size
    finally:
        desk.close()


@without_a_browser
def test_a_pause_outlasts_a_quit_which_only_a_new_agent_undoes(tmp_path):
    desk = Desk(tmp_path)
    try:
        old = desk.agent()
        desk.open(agent=old)
        desk.push("Pause agents")
        desk.keys("Ctrl+Q")
        desk.push("Quit")
        finish(desk.app.stopping.wait())
    finally:
        desk.close()
    assert refusal(old.call("browser_list")) == "person_quit"

    desk = Desk(tmp_path)
    try:
        assert refusal(old.call("browser_list")) == "person_quit"
        assert refusal(desk.agent("new").call("browser_create")) == "user_active"
        finish(launch.control(desk.home, "horizon.show", {"url": None}))
        until(lambda: "panels" in old.call("browser_list"))
        finish(old.client.close())
    finally:
        desk.close()

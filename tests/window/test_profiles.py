"""Profiles, and signing in through an ordinary window."""

from horizon._person import Profile
from horizon.backends.own_browser import data_folders
from tests.support.display import Display
from tests.support.driver import refusal
from tests.support.ordinary import SIGN_IN
from tests.support.own_browsers import cookie_row, write_firefox_profile
from tests.window.desk import finish, named, until, words_in
from tests.window.no_browser import without_a_browser

BESIDE = """<script>first = [sessionStorage.step, localStorage.draft];
notes = (method, ...given) => new Promise((done) => Object.assign(indexedDB.open('notes'), {
  onupgradeneeded() { this.result.createObjectStore('all') },
  onsuccess() {
    const request = this.result.transaction('all', 'readwrite').objectStore('all')[method](...given);
    request.transaction.oncomplete = () => done(request.result);
  },
}))</script>"""


def test_a_handoff_goes_on_signed_in_and_the_panel_keeps_its_tabs_and_storage(desk, site, monkeypatch):
    seat = desk.open(site.page(SIGN_IN))
    seat.driver.value("document.cookie = 'basket=2'; localStorage.theme = 'dark'")
    beside = site.page(BESIDE).replace(site.origin, site.other) + "#part"
    seat.driver.must("tabs", operation="new", url=beside)
    seat.driver.value("sessionStorage.step = 2; localStorage.draft = 'Dear'; notes('add', new Date(7), 1)")
    seat.driver.must("tabs", operation="new")
    tabs = seat.driver.must("tabs", operation="select", tab_id="t1")["page"]["tabs"]
    asked = seat.driver.must("handoff", reason="Sign in", wait=False)
    with Display() as display:
        for name, value in display.environment.items():
            monkeypatch.setenv(name, value)
        desk.push("Use own window")
        until(lambda: "own window" in words_in(seat.tile))
        assert refusal(seat.driver.call("snapshot")) == "user_active"
        until(lambda: not seat.panel.is_lent and seat.panel.page.url.startswith("http") and seat.panel.tabs.all, 60)
    desk.push("Done")
    answer = seat.driver.must("handoff", resume_request_id=asked["request_id"])
    assert answer["state"] == "done" and "Have basket=2,session=yes and me" in str(answer)
    assert seat.driver.value("localStorage.theme") == "dark"
    until(lambda: seat.driver.must("tabs")["page"]["tabs"] == tabs)
    seat.driver.must("tabs", operation="select", tab_id="t2")
    assert seat.driver.value("notes('get', 1).then((day) => [...first, +day])") == ["2", "Dear", 7]
    folder = seat.panel.opened.shared.folder
    finish(desk.app.close_panel(seat.panel))
    assert not folder.exists()


def copy_from_firefox(desk, sites=None):
    named(desk.window, "Firefox")
    if sites:
        desk.enter("Sites", sites)
    desk.push("Copy")


def test_the_persons_own_sign_in_is_copied_in_a_handoff_and_into_a_profile(desk, site, tmp_path, monkeypatch):
    cookies = [cookie_row("127.0.0.1", "session", "mine"), cookie_row("localhost", "other")]
    own = write_firefox_profile(tmp_path / "firefox", cookies)
    monkeypatch.setattr(data_folders, "usual_folders", lambda name, *_: [own if name == "firefox" else tmp_path])
    url = site.page("<form method=post><button>Try</button></form>")
    seat = desk.open(url)
    seat.driver.must("act", action="click", name="Try")
    seat.driver.must("handoff", reason="Sign in", wait=False)
    desk.push("Use my sign-in")
    copy_from_firefox(desk)
    until(lambda: "1 cookie, 0 items" in words_in(desk.window))
    until(lambda: site.seen(url.removeprefix(site.origin))[-1].cookies == {"session": "mine"})
    assert [one.method for one in site.seen(url.removeprefix(site.origin))] == ["GET", "POST", "GET"]
    desk.push("Close")

    desk.command("profiles")
    desk.enter("Name of a new profile", "copied")
    desk.push("Create with my sign-in…")
    copy_from_firefox(desk, "shop.example")
    until(lambda: "Nothing of shop.example was found" in words_in(desk.window))
    assert not list(desk.home.state.glob("profiles/*/*/copied"))
    copy_from_firefox(desk, "localhost, shop.example")
    until(lambda: "Copied from Firefox" in (said := words_in(desk.window)) and "Nothing was found" in said, 60)
    desk.push("Close")
    workspace = desk.app.workspaces[seat.panel.workspace_key]
    finish(desk.window.person.delete_profile(workspace, Profile("copied", "chromium")))


@without_a_browser
def test_a_profile_is_made_listed_and_deleted_once_its_panel_is_closed(desk):
    desk.command("profiles")
    desk.enter("Name of a new profile", "work")
    desk.keys("Return")
    [panel] = until(lambda: desk.app.panels)
    assert panel.opened.profile == "work"
    desk.command("profiles")
    desk.push("Delete work")
    desk.push("Delete")
    until(lambda: "is in use" in words_in(desk.window))
    finish(desk.app.close_panel(panel))
    desk.push("Delete work")
    desk.push("Delete")
    until(lambda: "none yet" in words_in(desk.window))
    assert not list(desk.home.state.glob("profiles/*/*/*"))

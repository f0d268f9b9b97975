"""Finding the person's browser, and taking from it only what belongs to the named sites."""

import asyncio
import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from websockets.asyncio.server import serve

from horizon._core.sign_in_copy import sites_named
from horizon._guard.policy import Policy
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError
from horizon.backends.own_browser import data_folders, debugging_connection, firefox_files, running_chromium
from horizon.backends.own_browser.data_folders import OwnBrowser
from horizon.backends.own_browser.sites import Site, is_wanted
from tests.support.own_browsers import cookie_row, write_firefox_profile

SHOP = [Site("shop.com")]


@pytest.mark.parametrize(
    ("site", "domain", "top", "wanted"),
    [
        ("shop.com", "shop.com", None, True),
        ("shop.com", ".eu.www.shop.com", None, True),
        ("shop.com", "myshop.com", None, False),
        ("shop.com", "shop.com.evil.org", None, False),
        ("app.shop.com", ".shop.com", None, True),
        ("app.shop.com", "shop.com", None, False),
        ("app.shop.com", "mail.shop.com", None, False),
        ("com", "shop.com", None, False),
        ("co.uk", ".shop.co.uk", None, False),
        ("github.io", "someone.github.io", None, False),
        ("amazonaws.com", "files.s3.amazonaws.com", None, False),
        ("localhost", "localhost", None, True),
        ("localhost", "app.localhost", None, False),
        ("[::1]", "::1", None, True),
        ("app.shop.com", "app.shop.com", "https://shop.com", True),
        ("shop.com", "shop.com", "https://news.org", False),
        ("shop.com", "ads.net", "https://shop.com", False),
    ],
)
def test_which_cookies_are_a_sites(site, domain, top, wanted):
    cookie = {"domain": domain} | ({"partition": {"topLevelSite": top}} if top else {})
    assert is_wanted(cookie, [Site(site)]) == wanted


def named(*given, **policy):
    return [*map(str, sites_named(given, SimpleNamespace(policy=Policy(**policy))))]


def test_sites_are_taken_as_people_type_or_paste_them():
    typed = " Shop.com, *.shop.com ,bücher.de", "https://app.shop.com/in?to=a,b.org", "localhost:3000/"
    assert named(*typed) == ["shop.com", "xn--bcher-kva.de", "app.shop.com", "localhost:3000"]
    assert named("shop.com", allowed_ports=[8443]) == ["shop.com"]


@pytest.mark.parametrize(
    ("given", "words"),
    [("", "at least one"), ("*", "is no site"), ("me:pw@shop.com", "no site"), ("mail.com", "keeps mail.com out")],
)
def test_a_site_that_is_none_or_is_not_allowed_is_refused(given, words):
    with pytest.raises(Refusal, match=words) as refused:
        named(given, allowed_hosts=["shop.com"])
    assert "pw" not in str(refused.value)


@pytest.mark.parametrize(
    ("name", "platform", "folder"),
    [
        ("chrome", "darwin", "Library/Application Support/Google/Chrome"),
        ("edge", "win32", "AppData/Local/Microsoft/Edge/User Data"),
        ("firefox", "win32", "AppData/Roaming/Mozilla/Firefox"),
        ("brave", "linux", ".config/BraveSoftware/Brave-Browser"),
        ("firefox", "linux", "snap/firefox/common/.mozilla/firefox"),
    ],
)
def test_where_browsers_keep_their_data(name, platform, folder):
    assert Path("/people/one", folder) in data_folders.usual_folders(name, platform, {}, Path("/people/one"))


def test_of_firefoxs_profiles_the_one_used_last_is_found(tmp_path):
    old, new = write_firefox_profile(tmp_path / "a.default"), write_firefox_profile(tmp_path / "Profiles/100% b")
    listing = "[Install1]\r\nDefault=a.default\r\n[Profile0]\r\nPath=Profiles/100% b\r\n[Profile1]\r\nPath=gone\r\n"
    (tmp_path / "profiles.ini").write_text(listing, "utf-8-sig")
    os.utime(old / "cookies.sqlite", (1, 1))
    assert data_folders.find(str(tmp_path)) == OwnBrowser("Firefox", new, asks=False)
    assert data_folders.find(str(old)).folder == old


def test_a_folder_that_is_no_browsers_or_is_one_profile_of_chromes_is_refused(tmp_path):
    with pytest.raises(BackendError, match="none of chrome, chromium"):
        data_folders.find(str(tmp_path))
    (tmp_path / "Profile 2").mkdir()
    for file in "Local State", "Profile 2/Preferences":
        (tmp_path / file).touch()
    with pytest.raises(BackendError, match="is one profile"):
        data_folders.find(str(tmp_path / "Profile 2"))


async def test_a_firefox_profile_gives_the_sites_live_cookies_and_storage_outside_containers(tmp_path):
    cookies = [
        cookie_row(".shop.com", "millis", same_site=2),
        cookie_row("shop.com", "seconds", expiry=4_000_000_000),
        cookie_row("shop.com", "expired", expiry=1_000_000_000_000),
        cookie_row("shop.com", "latin", b"\xe9"),
        cookie_row("shop.com", "work", attributes="^userContextId=2"),
        cookie_row("shop.com", "framed", attributes="^partitionKey=%28https%2Cnews.org%29"),
        cookie_row("shop.com", "own", secure=1, attributes="^partitionKey=%28https%2Cshop.com%29"),
        cookie_row("news.org", "other", b"\xe9"),
    ]
    session = [{"host": "shop.com", "name": name, "value": "0"} for name in ("session", "seconds")]
    folders = "https+++www.shop.com+8443", "https+++shop.com^userContextId=2", "https+++news.org"
    profile = write_firefox_profile(tmp_path / "p", cookies, session, {name: {"of": name} for name in folders})
    data = await firefox_files.read(profile, SHOP)
    found = {one["name"]: (one["value"], one["expires"], one.get("sameSite")) for one in data.cookies}
    lasting = "1", 4e9, None
    assert found == {"session": ("0", -1, "None"), "millis": ("1", 4e9, "Strict"), "seconds": lasting, "own": lasting}
    assert data.cookies[-1]["partition"] == {"topLevelSite": "https://shop.com", "hasCrossSiteAncestor": False}
    assert data.local_storage == {"https://www.shop.com:8443": [("of", folders[0])]}
    assert data.left_out == ["a cookie of shop.com: it is not UTF-8 text", "the cookies of shop.com in container tabs"]
    assert not (await firefox_files.read(profile, [Site("shop.com", 3000)])).local_storage


async def test_a_running_firefox_is_given_time_to_save_a_fresh_sign_in(tmp_path, monkeypatch):
    monkeypatch.setattr(firefox_files, "STORAGE_SECONDS", 0)
    before, after = (
        write_firefox_profile(tmp_path / value, session=[{"host": "shop.com", "name": "id", "value": value}])
        for value in ("guest", "member")
    )
    running = before / "sessionstore-backups/recovery.jsonlz4"
    running.parent.mkdir()
    (before / "sessionstore.jsonlz4").replace(running)
    os.utime(running, (1, 1))
    reading = asyncio.ensure_future(firefox_files.read(before, SHOP))
    assert not (await asyncio.wait([reading], timeout=0.3))[0]
    (after / "sessionstore.jsonlz4").replace(running)
    assert [one["value"] for one in (await reading).cookies] == ["member"]


@pytest.mark.parametrize("name", ["cookies.sqlite", "sessionstore.jsonlz4"])
@pytest.mark.parametrize("content", [b"x" * 200, b"mozLz40\0\x10\0\0\0\xff\xff"])
async def test_a_damaged_firefox_profile_is_refused(tmp_path, name, content):
    (write_firefox_profile(tmp_path / "p") / name).write_bytes(content)
    with pytest.raises(BackendError, match="cannot be read"):
        await firefox_files.read(tmp_path / "p", SHOP)


def listening_at(folder, server):
    (folder / "DevToolsActivePort").write_text(f"{server.sockets[0].getsockname()[1]}\n/devtools/browser/1")
    return OwnBrowser("Edge", folder, asks=True)


async def test_a_browser_that_took_over_the_port_of_the_named_one_is_not_read(tmp_path):
    async def other_browser(socket):
        async for message in socket:
            asked.append(json.loads(message))
            result = {"processInfo": [{"type": "browser", "id": os.getpid()}]}
            await socket.send(json.dumps({"id": asked[-1]["id"], "result": result}))

    asked = []
    async with serve(other_browser, "127.0.0.1", 0) as server:
        browser = listening_at(tmp_path, server)
        os.utime(tmp_path / "DevToolsActivePort", (1, 1))
        with pytest.raises(BackendError, match="edge://inspect/#remote-debugging"):
            await running_chromium.read(browser, SHOP)
    assert [one["method"] for one in asked] == ["SystemInfo.getProcessInfo"]


async def test_a_site_that_is_also_open_in_another_profile_and_a_garbled_cookie_are_named(tmp_path):
    async def chrome(socket):
        async for message in socket:
            asked = json.loads(message)
            reply = {"id": asked["id"], "result": results.get(asked["method"], {})}
            await socket.send(json.dumps(reply | {"sessionId": asked.get("sessionId")}))

    results = {
        "SystemInfo.getProcessInfo": {"processInfo": []},
        "Storage.getCookies": {"cookies": [{"name": "a", "value": "1", "domain": "shop.com", "size": 3}]},
        "Target.getTargets": {"targetInfos": [{"type": "page", "url": "https://shop.com/", "browserContextId": "B"}]},
        "Target.getBrowserContexts": {"defaultBrowserContextId": "A"},
        "Target.attachToTarget": {"sessionId": "S"},
        "DOMStorage.getDOMStorageItems": {"entries": []},
    }
    async with serve(chrome, "127.0.0.1", 0) as server:
        data = await running_chromium.read(listening_at(tmp_path, server), SHOP)
    garbled, elsewhere = data.left_out
    assert not data.cookies and "not UTF-8" in garbled and "shop.com in an Incognito window" in elsewhere


async def test_a_question_that_nobody_answers_ends(tmp_path, monkeypatch):
    async def asking(reader, writer):
        await reader.read()
        writer.close()

    monkeypatch.setattr(debugging_connection, "ANSWER_SECONDS", 0.05)
    async with await asyncio.start_server(asking, "127.0.0.1", 0) as server:
        with pytest.raises(BackendError, match="Nobody answered"):
            await running_chromium.read(listening_at(tmp_path, server), SHOP)

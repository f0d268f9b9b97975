"""A browser contacts nobody of its own accord. The proxy sees every attempt, and lets only the test's site through."""

import asyncio
import json

from aiohttp import web

from horizon._guard import egress
from horizon._guard.ip_ranges import address_in
from horizon.backends import dead_end_proxy, events
from horizon.backends.contract import Size
from horizon.backends.inputs import InsertText, PointerButton, stroke
from tests.support.engines import bare_engine

# Browsers spare loopback addresses some of their lookups, so the site goes by a name.
HOST = "shop.example.com"
SIGN_IN = """<form method=post action=form.html><input name=username autocomplete=username>
    <input name=password type=password autocomplete=current-password><button>Sign in</button></form>"""
FIELDS = {
    "name": "Ada Lovelace",
    "email": "ada@example.com",
    "street-address": "12 High Street",
    "postal-code": "90210",
    "cc-number": "4111111111111111",
    "cc-exp": "12/39",
}
FORM = (
    f"<form method=post action=done.html>{''.join(f'<input name={one} autocomplete={one}>' for one in FIELDS)}<button>"
)
LAST_WORDS_SECONDS = 1.5


async def program(_):
    headers = {"Content-Disposition": "attachment; filename=setup.exe"}
    return web.Response(body=b"MZ" + bytes(500), content_type="application/x-msdownload", headers=headers)


async def shop_in(tab, url):
    seen = asyncio.Queue()

    async def next_event(kind):
        while not isinstance(event := await asyncio.wait_for(seen.get(), 30), kind):
            pass
        return event

    async def arrive(name):
        while not (await next_event(events.Committed)).url.endswith(name):
            pass
        while (await next_event(events.Loaded)).stage != "load":
            pass

    async def fill_in(values):
        async with tab.focus_turn():
            await tab.send([PointerButton(30, 18, True), PointerButton(30, 18, False)])
            for value in values:
                await tab.send([InsertText(value), *stroke("Tab")])
            await tab.send(stroke("Enter"))

    tab.emit = seen.put_nowait
    await tab.navigate(url)
    await arrive("/")
    await fill_in(["ada", "correct horse 4821"])
    await arrive("form.html")
    await fill_in(FIELDS.values())
    await arrive("done.html")
    await tab.send([PointerButton(30, 18, True), PointerButton(30, 18, False)])
    await (await next_event(events.DownloadStarted)).download.finished()


async def test_a_sign_in_a_form_and_a_download_reach_only_their_site(backend, site, tmp_path, monkeypatch):
    """In a clean context and in a profile."""
    asked = set()

    def refusal(endpoint):
        asked.add(tuple(endpoint))
        return None if tuple(endpoint) == (HOST, site.port) else "host_not_allowed"

    async def resolve(_):
        return [address_in("127.0.0.1")]

    # A stored profile may have these turned on.
    (tmp_path / "Default").mkdir()
    stored = {"profile": {"password_manager_leak_detection": True}, "safebrowsing": {"enabled": True, "enhanced": True}}
    (tmp_path / "Default/Preferences").write_text(json.dumps(stored))
    download = site.route(program, "setup.exe").removeprefix(site.origin)
    url = site.page(SIGN_IN, {"form.html": FORM, "done.html": f"<a href={download}>Download the program</a>"})
    monkeypatch.setattr(egress, "resolve", resolve)
    async with bare_engine(backend) as bare:
        bare.refusal = refusal
        # The shared browser's default context goes to this proxy too.
        monkeypatch.setattr(dead_end_proxy, "port", lambda: bare.listener.port)
        contexts = []
        for profile in (None, tmp_path):
            contexts.append(await bare.open_context(profile))
            await shop_in(await contexts[-1].open_tab(Size(800, 600)), url.replace("127.0.0.1", HOST))
        # No event says that a browser has nothing more to send.
        await asyncio.sleep(LAST_WORDS_SECONDS)
        for context in contexts:
            await context.close()
    assert asked == {(HOST, site.port)}

"""What Firefox does in a way of its own, on one engine with a dense screen."""

import asyncio
import contextlib
import json
import os
from pathlib import Path

import av
import pytest
import pytest_asyncio

from horizon._page.bundle import ENCODE
from horizon.backends import events
from horizon.backends.contract import BackendError, Credentials, NavigationFailed, Size
from horizon.backends.inputs import InsertText, PointerButton, PointerMove, holding, stroke
from horizon.capture.pictures import png_size
from tests.support.engines import bare_engine
from tests.support.processes import descendants, kill
from tests.support.site import PASSWORD, USERNAME

pytestmark = pytest.mark.asyncio(loop_scope="module")
VIEWPORT = Size(400, 300)
FILLING = "style='position:fixed;inset:0;width:100%;height:100%;border:0;outline:0;padding:0 20px;font-size:90px'"


def click(x=50, y=50, count=1):
    return [PointerMove(x, y), PointerButton(x, y, True, count=count), PointerButton(x, y, False, count=count)]


def decoded(picture):
    return av.CodecContext.create("mjpeg", "r").decode(av.Packet(picture.jpeg))[0]


class Held:
    """A tab, and its events."""

    def __init__(self, context, tab, site):
        self.context, self.tab, self.site, self.events = context, tab, site, []
        tab.emit = self.events.append

    async def event(self, kind, holds=bool):
        async with asyncio.timeout(20):
            while not (found := [one for one in self.events if isinstance(one, kind) and holds(one)]):
                await asyncio.sleep(0.02)
        return found[-1]

    async def go(self, url):
        self.events.clear()
        await self.tab.navigate(url)
        await self.event(events.Loaded, lambda loaded: loaded.stage == "load")

    async def load(self, html, files=None):
        await self.go(self.site.page(html, files))

    async def value(self, expression):
        return json.loads(await self.tab.evaluate(expression, ENCODE, 20))

    async def send(self, inputs):
        async with self.tab.focus_turn():
            await self.tab.send(inputs)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def engine():
    async with bare_engine("firefox", pixel_ratio=2.0) as engine:
        yield engine


async def hold(engine, site):
    context = await engine.open_context()
    return Held(context, await context.open_tab(VIEWPORT), site)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def held(engine, site):
    return await hold(engine, site)


async def test_the_live_view_is_dense_shows_a_caret_and_follows_the_page(held):
    def darkest(picture):
        plane = decoded(picture).planes[0]
        return min(bytes(plane)[plane.line_size * (plane.height // 2) :][: plane.width])

    await held.load(f"<input {FILLING}>")
    await held.tab.stream(Size(4000, 4000))
    blank = await held.event(events.Picture, lambda picture: darkest(picture) > 200)
    assert (decoded(blank).width, blank.width) == (800, 400)
    assert png_size(await held.tab.screenshot(None)) == VIEWPORT
    held.events.clear()
    await held.send(click())
    await held.event(events.Picture, lambda picture: darkest(picture) < 100)
    await held.tab.stream(Size(400, 400))
    await held.event(events.Picture, lambda picture: (decoded(picture).width, decoded(picture).height) == (400, 300))
    await held.tab.stream(None)


async def test_a_moving_page_is_sketched_and_sharp_again_at_rest(held):
    await held.load("<p id=p></p><script>timer = setInterval(() => p.textContent = Date.now(), 10)</script>")
    await held.tab.stream(Size(4000, 4000))
    await held.event(events.Picture, lambda picture: decoded(picture).width == 400)
    await held.value("clearInterval(timer), p.textContent = 'Done'")
    held.events.clear()
    await held.event(events.Picture, lambda picture: decoded(picture).width == 800)
    await held.tab.stream(None)


async def test_quick_clicks_are_a_double_click_only_if_they_say_so(held):
    await held.load(f"<button {FILLING} onclick=counts.push(event.detail)></button><script>counts = []</script>")
    for inputs in (click(), click(), click(51, count=2), click()):
        await held.send(inputs)
    assert await held.value("counts") == [1, 1, 2, 1]


async def test_keys_text_and_modifiers_reach_a_frame_of_another_site(held):
    report = "console.log(event.type, event.shiftKey ?? this.value)"
    await held.load(
        f"<iframe {FILLING} src={{other}}/inner.html></iframe>",
        {"inner.html": f"<input {FILLING} onclick='{report}' oninput='{report}'>"},
    )
    await held.send(click())
    await held.send(holding(["Shift"], click(90)))
    await held.send([InsertText("é\U0001f600"), *stroke("\ue003"), *stroke("x")])
    await held.event(events.ConsoleLine, lambda line: line.text == "input é\U0001f600\ue003x")
    await held.event(events.ConsoleLine, lambda line: line.text == "click true")


async def test_the_focus_comes_back_from_a_frame_that_is_gone(held):
    await held.load(f"<iframe {FILLING} src={{other}}/inner.html></iframe>", {"inner.html": f"<input {FILLING}>"})
    await held.send(click())
    await held.load("<p>Another page")
    await held.send([])
    assert await held.value("document.hasFocus()")
    await held.send([InsertText("It would be refused.")])


async def test_native_menus_and_printing_swallow_nothing(held):
    await held.load("""<select style=width:100px;height:60px><option>A<option>B</select>
        <button style=position:fixed;inset:150px onclick="print(); this.id = 'pressed'"></button>""")
    for inputs in (click(), [PointerButton(300, 50, down, "right") for down in (True, False)], click(155, 152)):
        await held.send(inputs)
    assert await held.value("pressed.localName") == "button"


@pytest.mark.parametrize(
    ("script", "value"),
    [
        ("const a = '\U0001f600'; const b = await 2; a + b // sum", "\U0001f6002"),
        ("let n = 0\nfor (const step of [1, 2])\n  n += await step\nn;", 3),
        ("if (true) { 'await' }", "await"),
    ],
)
async def test_a_script_that_awaits_gives_its_last_value(held, script, value):
    assert await held.value(script) == value


async def test_the_copy_that_is_printed_is_no_popup(held):
    await held.load("<p>Invoice</p><iframe srcdoc=Terms></iframe>")
    await held.send(click())
    assert (await held.tab.pdf()).startswith(b"%PDF")
    assert events.PopupRequested() not in held.events


async def test_a_runaway_script_is_stopped_and_the_page_lives_on(held):
    await held.load("<script>kept = 1</script>")
    with pytest.raises(TimeoutError):
        await held.tab.evaluate("while (true);", ENCODE, 1)
    assert await held.value("kept") == 1


async def test_the_browsers_own_pages_are_never_a_tab(engine, held, site):
    with pytest.raises(NavigationFailed):
        await held.tab.navigate("about:preferences")
    other = await hold(engine, site)
    # As Firefox itself would, after a click on one of its error pages.
    send = other.context.browser.session.connection.send
    with contextlib.suppress(BackendError):
        await send("browsingContext.navigate", context=other.tab.id, url="about:preferences")
    await other.event(events.Closed)
    assert not [event for event in other.events if isinstance(event, events.Committed)]


async def test_the_target_of_a_redirect_gets_its_own_credentials(held, site):
    await held.context.set_credentials({site.other: Credentials(USERNAME, PASSWORD)})
    await held.go(f"{site.origin}/redirect?to={site.other}/basic/")
    assert await held.value("document.body.innerText") == "Signed in"


async def test_a_closed_context_leaves_nothing_on_disk(engine, site):
    def holds_mark(file):
        with contextlib.suppress(FileNotFoundError):  # Firefox removes files meanwhile.
            return file.is_file() and b"mark-7731" in file.read_bytes()

    def holders():
        scratch = other.context.browser.session.folders.scratch
        files = (Path(folder, name) for folder, _, names in os.walk(scratch) for name in names)
        return list(filter(holds_mark, files))

    other = await hold(engine, site)
    await other.load("""<title>mark-7731</title><script>
        document.cookie = 'kept=mark-7731; max-age=999'; localStorage.kept = 'mark-7731'</script>""")
    await other.value("caches.open('kept').then(cache => cache.put('/mark-7731', new Response('')))")
    assert holders()
    await other.context.close()
    async with asyncio.timeout(20):
        while holders():
            await asyncio.sleep(0.1)
    assert not list(other.context.browser.session.folders.profile.rglob("recovery.*"))


async def test_a_killed_renderer_is_a_crash_and_the_browser_goes_on(engine, held, site):
    await held.load("Doomed")
    # Not those of the app that other tests share.
    watchdogs = [watchdog for watchdog in descendants(os.getpid(), "watchdog.py") if watchdog.ppid() == os.getpid()]
    kill([renderer for watchdog in watchdogs for renderer in descendants(watchdog.pid, " tab")])
    await held.event(events.Crashed)
    assert await (await hold(engine, site)).value("1 + 1") == 2
    assert events.Closed() not in held.events

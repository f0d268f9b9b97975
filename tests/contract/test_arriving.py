"""A step or a reading waits for a page, or for a route's view, that is still on its way."""

import asyncio

import pytest
from aiohttp import web

from tests.support.driver import refusal, shown

DRAW = """document.body.innerHTML = '<button onclick="this.append(1)">Start</button>'"""
ROUTER = """<h1>Mail</h1><p id=o>Start</p><script>
    const draw = name => o.textContent = 'Letters in ' + name;
    const ask = (name, millis) => fetch('/delay/' + millis).then(() => draw(name));
    onhashchange = () => location.hash == '#/timed' ? setTimeout(draw, 700, 'timed') : ask(location.hash.slice(2), 400);
    function push(name, millis) { history.pushState(0, '', name); ask(name, millis) }</script>"""


@pytest.mark.mostly_waits
def test_a_step_waits_for_a_page_that_was_just_opened(browse, site):
    async def slow(request):
        response = web.StreamResponse(headers={"Content-Type": "text/html"})
        await response.prepare(request)
        await response.write(b"<!doctype html><h1>Shop</h1><a href=#>Start over</a>" + b" " * 2048)
        await asyncio.sleep(0.5)
        await response.write(f"<script>{DRAW}</script>".encode())
        return response

    page = browse()
    for url, target in (
        (site.route(slow), {"name": "Start"}),
        (site.page(f"<h1>Shop</h1><script>fetch('/delay/500').then(() => {DRAW})</script>"), {"selector": "button"}),
        (site.page(f"<h1>Shop</h1>Loading…<script>setTimeout(() => {DRAW}, 1300)</script>"), {"name": "Start"}),
    ):
        page.must("navigate", url=url)
        assert 'button "Start1"' in shown(page.must("act", action="click", **target)), url
    assert refusal(page.call("act", action="click", name="Stop")) == "no_such_element"


@pytest.mark.mostly_waits
def test_a_change_of_route_is_awaited(browse, site):
    page, url, answered = browse(), site.page(ROUTER), asyncio.Event()
    page.go(url)
    for name in ("sent", "timed"):
        assert page.must("navigate", url=f"{url}#/{name}")["loading"] is False
        assert page.value("o.textContent") == f"Letters in {name}"
    page.value("push('drafts', 400)")
    assert "Letters in drafts" in page.snapshot()

    async def held(_):
        await answered.wait()

    page.value(f"onhashchange = () => void fetch('{site.route(held)}')")
    assert page.must("navigate", url=f"{url}drafts#/never", timeout_millis=500)["loading"] is True

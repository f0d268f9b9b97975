"""`horizon sign-in --from`, from real browsers."""

import json
from concurrent.futures import ThreadPoolExecutor

from aiohttp import web

from horizon.backends.engines import ENGINES
from tests.support.app import eventually
from tests.support.display import Display
from tests.support.driver import Driver
from tests.support.own_browsers import run_firefox, running_chromium

# Compressed in Firefox's files, and kept there as UTF-16 for its half of a surrogate pair.
ITEMS = {"token": "tök😀" * 100, "half": "a\ud800b"}
SHOWS_FOCUS = "<script>setInterval(() => document.title = document.hasFocus() ? 'Focused' : 'Away', 50)</script>"


def signing_in(site, browser, then):
    """Signs in at 127.0.0.1, and then at localhost, which is another site."""

    async def page(request):
        is_first = request.host.startswith("127.")
        items = json.dumps({f"{browser}_{name}": value for name, value in ITEMS.items()})
        onward = f"location.replace({json.dumps(site.other + request.path)})" if is_first else then
        response = web.Response(text=f"<script>Object.assign(localStorage, {items}); {onward}</script>")
        response.content_type = "text/html"
        response.set_cookie(f"{browser}_session", "yes", httponly=True)
        response.set_cookie(f"{browser}_lasting", "yes", max_age=3600, samesite="Strict")
        return response

    return site.route(page)


def files_of(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_sign_ins_of_both_browsers_work_in_both_engines_and_no_other_site_comes_along(app, site, tmp_path):
    def copy(source, backend):
        flags = "--profile", "work", "--backend", backend, "--workspace", "copied"
        return app.run("sign-in", "--from", tmp_path / source, "--site", "127.0.0.1", *flags)

    def answering(allow, backend):
        """The question takes the focus from the page, and puts it on Cancel."""

        def page_has_focus():
            return display.run("xdotool", "search", "--name", "^Focused", check=False)

        eventually(lambda: display.run("xdotool", "mousemove", 300, 400, "click", 1) or page_has_focus(), 60)
        with ThreadPoolExecutor(1) as pool:
            copying = pool.submit(copy, "chromium", backend)
            eventually(lambda: copying.done() or not page_has_focus(), 60)
            if allow:
                display.run("xdotool", "key", "Tab")
            # It ignores keys in its first moments.
            eventually(lambda: display.run("xdotool", "key", "space") or copying.done(), 60)
        return copying.result()

    counted = "127.0.0.1: 2 cookies, 2 items of local storage"
    profiles = set(app.home.glob("profiles/*"))
    run_firefox(tmp_path / "firefox", signing_in(site, "firefox", "close()"))
    untouched = files_of(tmp_path / "firefox")
    done = site.page(SHOWS_FOCUS).replace(site.origin, site.other)
    start = signing_in(site, "chromium", f"location.replace({json.dumps(done)})")
    with Display() as display, running_chromium(tmp_path / "chromium", display, start):
        refused = answering(False, "chromium")
        assert refused.returncode == 1 and "was not allowed" in refused.stderr
        assert set(app.home.glob("profiles/*")) == profiles
        for backend in ENGINES:
            copied = answering(True, backend)
            assert copied.returncode == 0 and counted in copied.stdout, copied
            assert "bound to your device" in copied.stdout and "Left out" not in copied.stdout
    assert not site.seen("robots.txt")
    assert "chrome://inspect/#remote-debugging" in copy("chromium", "chromium").stderr

    stored = {f"{browser}_{name}": value for browser in ENGINES for name, value in ITEMS.items()}
    # As code units, since a reply holds only whole characters.
    is_stored = f"Object.entries({json.dumps(stored)}).filter(([name, value]) => localStorage[name] === value).length"
    for backend in ENGINES:
        driver, url = (
            Driver.create(app.client("copied"), backend=backend, profile="work"),
            site.page("<h1>Account</h1>"),
        )
        copied = copy("firefox", backend)
        assert copied.returncode == 0 and counted in copied.stdout, copied
        for origin, names in (site.origin, ("session", "lasting")), (site.other, ()):
            driver.must("navigate", url=url.replace(site.origin, origin))
            sent = site.seen(url.removeprefix(site.origin))[-1].cookies
            assert set(sent) == {f"{browser}_{name}" for browser in ENGINES for name in names}
            assert driver.value(f"[localStorage.length, {is_stored}]") == [2 * len(names)] * 2
        driver.must("close")
    assert files_of(tmp_path / "firefox") == untouched
